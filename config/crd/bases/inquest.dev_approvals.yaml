---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: approvals.inquest.dev
spec:
  group: inquest.dev
  names:
    categories:
    - inquest
    kind: Approval
    listKind: ApprovalList
    plural: approvals
    singular: approval
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.plan
      name: Plan
      type: string
    - jsonPath: .spec.approver
      name: Approver
      type: string
    - jsonPath: .spec.dryRun
      name: Dry run
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Accepted")].status
      name: Accepted
      type: string
    - jsonPath: .status.conditions[?(@.type=="Applied")].reason
      name: Result
      type: string
    - jsonPath: .status.conditions[?(@.type=="Applied")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Approval is a person's decision on a RemediationPlan. It is used
          once, and lapses after an hour.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is the decision. It cannot change.
            properties:
              acknowledgement:
                description: acknowledgement must be exactly I_APPROVE_THE_LISTED_STEPS.
                  A rejection needs none.
                maxLength: 64
                type: string
              approver:
                description: approver must be the user who creates the Approval, as
                  `kubectl auth whoami` shows it.
                maxLength: 512
                minLength: 1
                type: string
              decision:
                default: approve
                description: decision is approve, or reject. A rejection voids the
                  plan, whatever dryRun says.
                enum:
                - approve
                - reject
                type: string
              dryRun:
                default: true
                description: dryRun must be set to false for anything to change. Otherwise
                  the steps are only tried on the API server.
                type: boolean
              plan:
                description: plan is the name of the RemediationPlan, as in the Investigation's
                  status.plan.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              planDigest:
                description: planDigest is the plan's whole status.digest. It ties
                  the approval to the diff that was read.
                maxLength: 128
                minLength: 1
                type: string
              reason:
                description: reason says why. A rejection needs one.
                maxLength: 512
                minLength: 1
                type: string
              steps:
                description: steps are the ids of the approved steps. They run in
                  the plan's order.
                items:
                  maxLength: 63
                  type: string
                maxItems: 8
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              undoIfWorse:
                description: |-
                  undoIfWorse also approves each step's inverse, which the executor runs if the step makes things
                  worse: fewer pods ready than before, for two minutes with no progress. Deleting the Approval takes this back.
                type: boolean
            required:
            - approver
            - plan
            type: object
            x-kubernetes-validations:
            - message: an Approval's spec cannot change; create another Approval
              rule: self == oldSelf
            - message: acknowledgement must be exactly I_APPROVE_THE_LISTED_STEPS
              rule: 'has(self.acknowledgement) ? self.acknowledgement == ''I_APPROVE_THE_LISTED_STEPS''
                : self.decision == ''reject'''
            - message: an approval needs planDigest and steps
              rule: self.decision == 'reject' || (has(self.planDigest) && has(self.steps))
            - message: a rejection needs a reason
              rule: self.decision != 'reject' || has(self.reason)
          status:
            description: status says what the executor did with the decision.
            properties:
              conditions:
                description: |-
                  conditions are Accepted (the Approval passed the executor's checks) and Applied (its steps
                  were carried out). Once Applied is True or False, the Approval is spent.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
