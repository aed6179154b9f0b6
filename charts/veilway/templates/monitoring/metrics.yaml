{{- define "veilway.alerts" -}}
{{ .Files.Get "dashboards/alerts.yaml" | replace "docs/runbooks.md" .Values.monitoring.runbooksUrl }}
{{- end }}
{{- $own := list . "metrics" }}
apiVersion: v1
kind: Service
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  clusterIP: None
  # A gateway that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector:
    {{- include "veilway.release" . | nindent 4 }}
    veilway/metrics: "true"
  ports: [{name: metrics, port: 9464}]
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ include "veilway.metadata" $own | fromYaml | merge (dict "labels" (deepCopy .Values.monitoring.labels)) | toJson }}
spec:
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  endpoints: [{port: metrics, interval: 15s}]
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ include "veilway.metadata" $own | fromYaml | merge (dict "labels" (deepCopy .Values.monitoring.labels)) | toJson }}
spec: {{- include "veilway.alerts" . | nindent 2 }}
{{- end }}
{{- if or .Values.monitoring.dashboards .Values.grafana.bundled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "veilway.metadata" (list . "dashboards") | nindent 2 }}
    grafana_dashboard: "1"
data:
  {{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
  veilway-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
