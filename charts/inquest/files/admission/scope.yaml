# Without this policy, anyone who may create an Investigation could read another team's logs.
# The right is checked across the cluster, because a namespace's admin may hold every verb in it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: inquest-scope
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [inquest.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [investigations]
  validations:
    - expression: >-
        !has(object.spec.scope) || (oldObject != null && object.spec == oldObject.spec) ||
        authorizer.group('inquest.dev').resource('investigations').check('widen').allowed()
      message: spec.scope needs the verb "widen" on investigations.inquest.dev across the cluster
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: inquest-scope
spec:
  policyName: inquest-scope
  validationActions: [Deny]
