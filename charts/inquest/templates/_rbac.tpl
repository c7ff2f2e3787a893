{{/* The rules of each ClusterRole in files/rbac, by its name. */}}
{{- define "inquest.rules" -}}
{{- $rules := dict }}
{{- range $path, $_ := .Files.Glob "files/rbac/*.yaml" }}
{{- range $.Files.Get $path | splitList "\n---\n" }}
{{- $role := fromYaml . }}
{{- $_ := set $rules $role.metadata.name $role.rules }}
{{- end }}
{{- end }}
{{- toYaml $rules }}
{{- end }}

{{/*
Binds .name to the ServiceAccount of .role: in .namespace, or else cluster-wide.
With .rules it makes the Role, or ClusterRole, too. Without, .name is a ClusterRole.
*/}}
{{- define "inquest.binding" -}}
{{- $kind := and .rules .namespace | empty | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" .name "labels" (include "inquest.labels" .role | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" (toString .) }}{{ end }}
{{- with .rules }}
---
{{ toYaml (dict "apiVersion" "rbac.authorization.k8s.io/v1" "kind" $kind "metadata" $metadata "rules" .) }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if .namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: inquest-{{ .role }}
    namespace: {{ quote .root.Release.Namespace }}
{{- end }}

{{/* Gives .role the ClusterRole .name in .namespace. With watchNamespaces, that is a Role with the rules that a Role can hold. */}}
{{- define "inquest.grant" -}}
{{- $rules := list }}
{{- with .root.Values.watchNamespaces }}
{{- if not (has $.namespace (append . $.root.Release.Namespace)) }}
{{- fail (printf "remediation: the namespace %s is not in watchNamespaces" $.namespace) }}
{{- end }}
{{- range get (include "inquest.rules" $.root | fromYaml) $.name }}
{{- if not (has "admissionregistration.k8s.io" .apiGroups) }}
{{- $resources := without .resources "nodes" "persistentvolumes" "storageclasses" }}
{{- if $resources }}{{ $rules = append $rules (set . "resources" $resources) }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- include "inquest.binding" (set . "rules" $rules) }}
{{- end }}
