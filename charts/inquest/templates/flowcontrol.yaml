{{- /* These kinds are cluster-scoped, and decide over every client's requests, so watchNamespaces leaves them out. */}}
{{- if and .Values.flowControl.enabled (not .Values.watchNamespaces) }}
{{- range $level, $shares := .Values.flowControl.shares }}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: inquest-{{ $level }}
  labels:
    app.kubernetes.io/name: inquest
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ int $shares }}
    # What is lent comes back only after seconds, which a Lease does not have.
    lendablePercent: {{ eq $level "control" | ternary 0 50 }}
    borrowingLimitPercent: 100
    limitResponse:
      type: Queue
      queuing: {queues: 32, handSize: 4, queueLengthLimit: 50}
{{- end }}

{{- /* The lowest precedence wins. The cluster's own schema for ServiceAccounts has 9000. */}}
{{- $schemas := list
  (dict "name" "leases" "role" "investigator" "level" "control" "precedence" 8000 "flows" "ByUser" "leases" true)
  (dict "name" "executor" "role" "executor" "level" "control" "precedence" 8100 "flows" "ByUser")
  (dict "name" "gateway" "role" "gateway" "level" "investigations" "precedence" 8200 "flows" "ByNamespace")
  (dict "name" "investigator" "role" "investigator" "level" "investigations" "precedence" 8300 "flows" "ByNamespace") }}
{{- range $schemas }}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: inquest-{{ .name }}
  labels:
    {{- include "inquest.labels" .role | nindent 4 }}
spec:
  priorityLevelConfiguration:
    name: inquest-{{ .level }}
  matchingPrecedence: {{ .precedence }}
  distinguisherMethod:
    type: {{ .flows }}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: inquest-{{ .role }}, namespace: {{ quote $.Release.Namespace }}}
      resourceRules:
        {{- if .leases }}
        - {verbs: ["*"], apiGroups: [coordination.k8s.io], resources: [leases], namespaces: [{{ quote $.Release.Namespace }}]}
        {{- else }}
        - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}
        {{- end }}
{{- end }}
{{- end }}
