{{/* The labels of a role's objects, which also select its pods. Takes the role's name. */}}
{{- define "inquest.labels" -}}
app.kubernetes.io/name: inquest
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* The roles' configuration file: the value config, with what follows from other values. */}}
{{- define "inquest.config" -}}
{{- $config := deepCopy (.Values.config | default dict) }}
{{- if hasKey $config "watchNamespaces" }}
{{- fail "config.watchNamespaces: set the value watchNamespaces, which also narrows the roles' rights" }}
{{- end }}
{{- with .Values.watchNamespaces }}{{ $_ := set $config "watchNamespaces" . }}{{ end }}
{{- if .Values.caBundle.configMap }}
{{- $config = mergeOverwrite $config (dict "egress" (dict "caFile" (print "/etc/inquest-ca/" .Values.caBundle.key))) }}
{{- end }}
{{- toYaml $config }}
{{- end }}
