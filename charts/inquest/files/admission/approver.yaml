# The executor reads this policy and its binding by name, and acts on no Approval without them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: inquest-approver
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [inquest.dev]
        apiVersions: ["*"]
        operations: [CREATE]
        resources: [approvals]
  validations:
    - expression: object.spec.approver == request.userInfo.username
      messageExpression: '"spec.approver must be the user who creates the Approval: " + request.userInfo.username'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: inquest-approver
spec:
  policyName: inquest-approver
  validationActions: [Deny]
