apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-gateway
rules:
  - apiGroups: [inquest.dev]
    resources: [investigations]
    verbs: [get, list, create, update]
  # To find the workload that an alert is about.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [apps]
    resources: [replicasets, deployments]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get]
