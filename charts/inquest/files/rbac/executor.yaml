apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-executor
rules:
  - apiGroups: [inquest.dev]
    resources: [remediationplans, approvals]
    verbs: [get, list, watch]
  - apiGroups: [inquest.dev]
    resources: [remediationplans/status, approvals/status]
    verbs: [update]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [inquest-approver]
    verbs: [get]
  # To preview a plan, also where the namespace has not opted in.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [get]
  - apiGroups: [apps]
    resources: [controllerrevisions, replicasets]
    verbs: [list]
---
# A namespace opts in to changes with a RoleBinding of this role to the executor.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-executor-changes
rules:
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [patch]
---
# Bound in the operator's namespace only.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-leader-election
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [inquest-executor]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
