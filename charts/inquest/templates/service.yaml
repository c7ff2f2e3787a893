apiVersion: v1
kind: Service
metadata:
  name: inquest-gateway
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "inquest.labels" "gateway" | nindent 4 }}
spec:
  selector:
    {{- include "inquest.labels" "gateway" | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
