# The same install as the chart with no values, in the namespace inquest-system.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../admission
  - ../manager
images:
  - {name: localhost/inquest, newTag: 0.1.0}
