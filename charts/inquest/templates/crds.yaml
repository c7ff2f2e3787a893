{{- /* As templates, because Helm never upgrades what is in crds/. Deleting a CRD would delete its objects. */}}
{{- range $path, $_ := .Files.Glob "files/crd/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata.annotations "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
---
{{ toYaml $crd }}
{{- end }}
