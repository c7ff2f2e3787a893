apiVersion: v2
name: inquest
description: Takes an alert to a proven cause, an approved fix and a verified recovery.
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [incident-response, root-cause-analysis, operator]
# The suffix lets in providers' versions, such as 1.30.2-eks-1.
kubeVersion: ">=1.30.0-0"
