# Only this log shows a repeated write that changes nothing.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
    resources: [{group: apps}, {group: batch}, {group: "", resources: [pods, configmaps, services]}]
