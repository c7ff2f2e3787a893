# Installs what hack/promote writes to the folder inquest of a GitOps repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: inquest
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/team/deploy.git
    targetRevision: HEAD
    path: inquest/chart
    helm:
      valueFiles: [../values.yaml, ../image.yaml]
      ignoreMissingValueFiles: true
  destination:
    server: https://kubernetes.default.svc
    namespace: inquest-system
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions: [CreateNamespace=true]
    managedNamespaceMetadata:
      labels:
        pod-security.kubernetes.io/enforce: restricted
