# Bound to the investigator in the operator's namespace only. Each replica keeps a Lease, and removes those of the dead.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-replicas
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, create, patch, delete]
