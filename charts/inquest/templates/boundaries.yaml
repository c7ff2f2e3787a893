{{- /* The ClusterRoles and the admission policies. No value changes them. */}}
{{- range $path, $_ := .Files.Glob "files/{admission,rbac}/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
