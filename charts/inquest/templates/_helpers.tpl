{{/* The labels of a role's objects, which also select its pods. Takes the role's name. */}}
{{- define "inquest.labels" -}}
app.kubernetes.io/name: inquest
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Binds the ClusterRole .name to the ServiceAccount of .role: in .namespace, or else cluster-wide. */}}
{{- define "inquest.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if .namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "inquest.labels" .role | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: inquest-{{ .role }}
    namespace: {{ quote .release.Namespace }}
{{- end }}
