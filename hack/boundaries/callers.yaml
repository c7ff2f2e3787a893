# hack/generate adds this template to a copy of the chart, to read which role calls which setting's address.
apiVersion: v1
kind: Callers
metadata:
  name: callers
callers:
  {{- include "inquest.callers" . | nindent 2 }}
