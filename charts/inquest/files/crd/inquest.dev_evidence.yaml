---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: evidence.inquest.dev
spec:
  group: inquest.dev
  names:
    categories:
    - inquest
    kind: Evidence
    listKind: EvidenceList
    plural: evidence
    singular: evidence
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.investigation
      name: Investigation
      type: string
    - jsonPath: .spec.pieces
      name: Pieces
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Evidence holds what one Investigation read, redacted and compressed, and its full diagnosis.
          The investigator writes it. It is deleted with its Investigation.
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
            description: spec is the stored evidence.
            properties:
              capturedAt:
                description: capturedAt is when the evidence was read.
                format: date-time
                type: string
              data:
                description: |-
                  data is a JSON document, compressed with gzip to at most 512 KiB. To read it:
                  kubectl get evidence NAME -o jsonpath='{.spec.data}' | base64 -d | gunzip
                format: byte
                maxLength: 699052
                type: string
              formatVersion:
                description: formatVersion is the version of the document in data.
                format: int32
                maximum: 1000
                minimum: 1
                type: integer
              investigation:
                description: investigation is the name of the Investigation that read
                  the evidence.
                maxLength: 253
                minLength: 1
                type: string
              omittedPieces:
                description: omittedPieces is how many pieces were left out to fit.
                  A cited piece is the last to go.
                format: int32
                minimum: 0
                type: integer
              pieces:
                description: pieces is how many pieces of evidence the data holds.
                format: int32
                minimum: 0
                type: integer
            required:
            - capturedAt
            - data
            - formatVersion
            - investigation
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
