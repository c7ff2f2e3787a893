apiVersion: v1
kind: Namespace
metadata:
  name: inquest-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
