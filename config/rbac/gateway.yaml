apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-gateway
rules:
  - apiGroups: [inquest.dev]
    resources: [investigations]
    # Widen is used only for a credential that is not held to namespaces.
    verbs: [get, list, watch, create, update, widen]
  # To answer callers who have an API key. A caller with a Kubernetes token reads with that token.
  - apiGroups: [inquest.dev]
    resources: [evidence, approvals]
    verbs: [get]
  - apiGroups: [inquest.dev]
    resources: [remediationplans, postmortems]
    verbs: [get, list]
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
