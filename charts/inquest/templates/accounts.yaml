{{- range $role := list "gateway" "investigator" "executor" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: inquest-{{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "inquest.labels" $role | nindent 4 }}
---
{{ include "inquest.binding" (dict "release" $.Release "role" $role "name" (print "inquest-" $role)) }}
{{- end }}
---
{{ include "inquest.binding" (dict "release" .Release "role" "executor" "name" "inquest-leader-election" "namespace" .Release.Namespace) }}
---
{{ include "inquest.binding" (dict "release" .Release "role" "investigator" "name" "inquest-replicas" "namespace" .Release.Namespace) }}
{{- range .Values.remediation.namespaces }}
---
{{ include "inquest.binding" (dict "release" $.Release "role" "executor" "name" "inquest-executor-changes" "namespace" .) }}
{{- end }}
{{- range .Values.remediation.gitOpsNamespaces }}
---
{{ include "inquest.binding" (dict "release" $.Release "role" "executor" "name" "inquest-executor-gitops" "namespace" .) }}
{{- end }}
{{- if .Values.remediation.nodes }}
---
{{ include "inquest.binding" (dict "release" .Release "role" "executor" "name" "inquest-executor-nodes") }}
{{- end }}
