{{- /* The admission policies and the ClusterRoles. With watchNamespaces only people's are left: accounts.yaml makes Roles of the others. */}}
{{- range $path, $_ := .Files.Glob (printf "files/{admission/*,rbac/%s}.yaml" (empty .Values.watchNamespaces | ternary "*" "people")) }}
---
{{ $.Files.Get $path }}
{{- end }}
