{{/* The investigator's variables for the model and the sandbox, if there are any. */}}
{{- define "inquest.modelEnv" -}}
{{- $model := .Values.model }}
{{- $variables := dict "AGENT_MODEL" $model.name "AGENT_MODEL_PROVIDER" $model.provider }}
{{- $_ := set $variables (ternary "ANTHROPIC_BASE_URL" "OPENAI_BASE_URL" (eq $model.provider "anthropic")) $model.url }}
{{- if or $model.skills $model.subagents }}
{{- $_ := set $variables "AGENT_WORKING_DIR" "/etc/inquest-agent" }}
{{- end }}
{{- if .Values.sandbox.enabled }}
{{- $_ := set $variables "AGENT_SANDBOX_URL" (printf "http://inquest-sandbox.%s.svc:8080" .Release.Namespace) }}
{{- end }}
{{- range $name, $value := $variables }}
{{- with $value }}
- {name: {{ $name }}, value: {{ quote . }}}
{{- end }}
{{- end }}
{{- end }}

{{/* A list of the ConfigMaps with skills and subagents, and where each is mounted. */}}
{{- define "inquest.library" -}}
{{- range $folder, $configMaps := dict "skills" .Values.model.skills "agents" .Values.model.subagents }}
{{- range $name, $configMap := $configMaps }}
- {volume: {{ $folder }}-{{ sha256sum $name | trunc 12 }}, path: /etc/inquest-agent/{{ $folder }}/{{ $name }}, configMap: {{ quote $configMap }}}
{{- end }}
{{- end }}
{{- end }}
