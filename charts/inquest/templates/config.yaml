apiVersion: v1
kind: ConfigMap
metadata:
  name: inquest
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: inquest
data:
  config.yaml: |
    {{- include "inquest.config" . | nindent 4 }}
