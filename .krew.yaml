# The krew manifest. `make krew` fills in the version, adds the platforms, and writes dist/krew/inquest.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: inquest
spec:
  version: vVERSION
  shortDescription: Find an incident's cause, and approve its fix
  description: |
    Names the root cause of an incident and quotes the evidence for it.
    With the Inquest operator in the cluster, it also shows the proposed
    diff, approves it in your name, and follows the change to recovery.
  caveats: |
    "kubectl inquest diagnose" needs nothing in the cluster. The other
    commands need the operator; "kubectl inquest doctor" checks it.
  platforms:
