{{- /* One pod at a time, which never blocks the drain of a Node. */}}
{{- range $role := list "gateway" "investigator" "executor" (ternary "sandbox" "" .Values.sandbox.enabled) | compact }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: inquest-{{ $role }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "inquest.labels" $role | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "inquest.labels" $role | nindent 6 }}
{{- end }}
