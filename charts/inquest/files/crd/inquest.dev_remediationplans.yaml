---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: remediationplans.inquest.dev
spec:
  group: inquest.dev
  names:
    categories:
    - inquest
    kind: RemediationPlan
    listKind: RemediationPlanList
    plural: remediationplans
    shortNames:
    - rplan
    singular: remediationplan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Approvable")].status
      name: Approvable
      type: string
    - jsonPath: .status.conditions[?(@.type=="Approvable")].reason
      name: Reason
      type: string
    - jsonPath: .spec.summary
      name: Summary
      type: string
    - jsonPath: .status.digest
      name: Digest
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RemediationPlan proposes a fix as typed steps. It changes nothing by itself: a step runs only
          under an Approval that names the plan's digest.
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
            description: spec is the proposal. It cannot change.
            properties:
              investigation:
                description: investigation is the name of the Investigation whose
                  cause the plan is to cure.
                maxLength: 253
                type: string
              steps:
                description: steps run in this order, and stop at the first failure.
                items:
                  description: Step is one typed, reversible change to one object.
                  properties:
                    id:
                      description: id is the name by which an Approval lists the step.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    operation:
                      description: operation is the type of change. The field of the
                        same name holds its arguments.
                      enum:
                      - Rollback
                      type: string
                    risk:
                      description: risk says what could go wrong, in the proposer's
                        words.
                      maxLength: 512
                      type: string
                    rollback:
                      description: rollback puts back a pod template from the target's
                        own history.
                      properties:
                        revision:
                          description: |-
                            revision is the number that the template had when it was proposed. It is for people:
                            Kubernetes renumbers revisions, so the executor goes by templateDigest.
                          format: int64
                          minimum: 0
                          type: integer
                        templateDigest:
                          description: |-
                            templateDigest is the SHA-256 of the template. The executor takes the template from a
                            revision that the target owns, and does nothing if none matches.
                          maxLength: 64
                          pattern: ^[0-9a-f]{64}$
                          type: string
                      required:
                      - templateDigest
                      type: object
                    target:
                      description: target is the object to change, in the plan's namespace.
                      properties:
                        kind:
                          description: kind is the object's kind, such as Deployment
                            or Node.
                          maxLength: 63
                          pattern: ^[A-Z][A-Za-z0-9]*$
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  required:
                  - id
                  - operation
                  - target
                  type: object
                  x-kubernetes-validations:
                  - message: rollback goes with the operation Rollback
                    rule: (self.operation == 'Rollback') == has(self.rollback)
                maxItems: 8
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: step ids must differ
                  rule: self.all(a, self.exists_one(b, a.id == b.id))
              summary:
                description: summary says what the plan does, in the proposer's words.
                  The diff in the status is what counts.
                maxLength: 512
                type: string
            required:
            - steps
            type: object
            x-kubernetes-validations:
            - message: a plan's spec cannot change; propose another plan
              rule: self == oldSelf
          status:
            description: status is the preview and the receipts. Only the executor
              writes it.
            properties:
              conditions:
                description: conditions are Approvable (an Approval would be acted
                  on now) and Applied (a change was made).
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
              digest:
                description: |-
                  digest is what an Approval must name. It is a SHA-256 over the plan's UID, its steps, and each
                  target's UID and the fields that its step depends on. Once set it never changes.
                maxLength: 64
                type: string
              steps:
                description: steps hold the preview and the receipt of each step,
                  in the order of the spec.
                items:
                  description: StepStatus is the preview and the receipt of one step.
                  properties:
                    before:
                      description: before is a SHA-256 over the target's UID and the
                        fields that the step depends on, at the preview.
                      maxLength: 64
                      type: string
                    diff:
                      description: diff is what the step would change, as a unified
                        diff, redacted.
                      maxLength: 32768
                      type: string
                    id:
                      description: id is the step's id.
                      maxLength: 63
                      type: string
                    receipt:
                      description: receipt records the attempt to run the step. There
                        is at most one.
                      properties:
                        approvals:
                          description: approvals are the Approvals that allowed the
                            step.
                          items:
                            description: ApprovalRecord keeps the facts of an Approval,
                              which may since have been deleted.
                            properties:
                              approver:
                                description: approver is the user who created it.
                                maxLength: 512
                                type: string
                              createdAt:
                                description: createdAt is when it was created.
                                format: date-time
                                type: string
                              name:
                                description: name is the Approval's name.
                                maxLength: 253
                                type: string
                              uid:
                                description: uid is the Approval's UID.
                                maxLength: 64
                                type: string
                            required:
                            - approver
                            - createdAt
                            - name
                            - uid
                            type: object
                          maxItems: 4
                          type: array
                          x-kubernetes-list-type: atomic
                        fields:
                          description: fields are the values before and after the
                            change, redacted. The step's diff has them uncut.
                          items:
                            description: FieldChange is one value before and after
                              a change, redacted.
                            properties:
                              after:
                                description: after is the new value. It is empty when
                                  the field was removed.
                                maxLength: 256
                                type: string
                              before:
                                description: before is the old value. It is empty
                                  when the field was added.
                                maxLength: 256
                                type: string
                              path:
                                description: path names the field, such as spec.containers[web].image.
                                maxLength: 256
                                type: string
                            required:
                            - path
                            type: object
                          maxItems: 16
                          type: array
                          x-kubernetes-list-type: atomic
                        finishedAt:
                          description: finishedAt is when the executor learned the
                            result.
                          format: date-time
                          type: string
                        message:
                          description: message says what was done, or why it failed.
                          maxLength: 1024
                          type: string
                        result:
                          description: |-
                            result is Intended just before the write, so that a crash neither loses nor repeats it, and
                            then Applied or Failed.
                          enum:
                          - Intended
                          - Applied
                          - Failed
                          type: string
                        startedAt:
                          description: startedAt is when the executor recorded its
                            intent.
                          format: date-time
                          type: string
                        targetVersion:
                          description: |-
                            targetVersion is the target's generation, or else its resourceVersion, just before the write.
                            The write is never made to any other version.
                          maxLength: 64
                          type: string
                      required:
                      - approvals
                      - result
                      - startedAt
                      type: object
                    serverDryRun:
                      description: |-
                        serverDryRun is true when the diff comes from a dry run on the API server. It is false when
                        the namespace has not opted in to changes, and the executor computed the diff itself.
                      type: boolean
                  required:
                  - id
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
