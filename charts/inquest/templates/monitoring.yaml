{{- define "inquest.monitoringMetadata" -}}
metadata:
  name: {{ .name }}
  namespace: {{ quote .root.Release.Namespace }}
  labels:
    {{- toYaml (merge (dict "app.kubernetes.io/name" "inquest") .labels) | nindent 4 }}
{{- end }}

{{- $monitor := .Values.monitoring.serviceMonitor }}
{{- if $monitor.enabled }}
{{- /* Prometheus' own token can often read Secrets, and must not be sent to a pod that talks to a model. This one can only scrape. */}}
---
apiVersion: v1
kind: ServiceAccount
{{ include "inquest.monitoringMetadata" (dict "root" . "name" "inquest-metrics" "labels" dict) }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
{{ include "inquest.monitoringMetadata" (dict "root" . "name" "inquest-metrics" "labels" dict) }}
  annotations:
    kubernetes.io/service-account.name: inquest-metrics
{{- include "inquest.binding" (dict "root" . "role" "metrics" "name" "inquest-metrics-reader") }}
{{- range $role := list "investigator" "executor" }}
---
apiVersion: v1
kind: Service
{{ include "inquest.monitoringMetadata" (dict "root" $ "name" (print "inquest-" $role) "labels" (include "inquest.labels" $role | fromYaml)) }}
spec:
  clusterIP: None
  selector:
    {{- include "inquest.labels" $role | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
{{- end }}
{{- range $role := list "gateway" "investigator" "executor" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "inquest.monitoringMetadata" (dict "root" $ "name" (print "inquest-" $role) "labels" $.Values.monitoring.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "inquest.labels" $role | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ $monitor.interval }}
      authorization:
        credentials: {name: inquest-metrics, key: token}
      {{- with and (eq $role "gateway") $.Values.gateway.tls.existingSecret }}
      scheme: https
      tlsConfig:
        {{- toYaml ($monitor.tlsConfig | default (dict "serverName" (printf "inquest-gateway.%s.svc" $.Release.Namespace) "ca" (dict "secret" (dict "name" . "key" "ca.crt")))) | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
{{- if .Values.monitoring.rules.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "inquest.monitoringMetadata" (dict "root" . "name" "inquest" "labels" .Values.monitoring.labels) }}
spec:
  {{- .Files.Get "files/monitoring/rules.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "inquest.monitoringMetadata" (dict "root" . "name" "inquest-dashboard" "labels" .Values.monitoring.dashboard.labels) }}
data:
  inquest.json: |
    {{- .Files.Get "files/monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
