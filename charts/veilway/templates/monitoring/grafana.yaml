{{- if .Values.grafana.bundled }}
{{- $own := list . "grafana" }}
{{- $source := .Values.grafana.prometheusUrl | default (printf "http://%s-prometheus:9090" (include "veilway.name" .)) }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
data:
  datasources.yaml: |
    apiVersion: 1
    datasources:
      - {name: Prometheus, type: prometheus, access: proxy, isDefault: true, url: {{ quote $source }}}
  dashboards.yaml: |
    apiVersion: 1
    providers:
      - {name: veilway, folder: Veilway, type: file, options: {path: /etc/dashboards}}
---
apiVersion: v1
kind: Service
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  selector: {{- include "veilway.selector" $own | nindent 4 }}
  ports: [{name: http, port: 3000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  template:
    metadata:
      labels: {{- include "veilway.selector" $own | nindent 8 }}
      annotations: {{ merge (dict "veilway/source" $source) .Values.podAnnotations | toJson }}
    spec:
      {{- include "veilway.pod" (list . 472) | nindent 6 }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers:
        - name: grafana
          {{- include "veilway.serverContainer" (list . .Values.grafana) | nindent 10 }}
          env:
            {{- include "veilway.fromSecret" (list "GF_SECURITY_ADMIN_PASSWORD" (include "veilway.secret" .) "grafana-password") | nindent 12 }}
            - {name: GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH, value: /etc/dashboards/veilway-cost.json}
            - {name: GF_ANALYTICS_REPORTING_ENABLED, value: "false"}
            - {name: GF_PLUGINS_PREINSTALL_DISABLED, value: "true"}
          readinessProbe: {httpGet: {path: /api/health, port: 3000}, timeoutSeconds: 5}
          volumeMounts:
            - {name: data, mountPath: /var/lib/grafana}
            - {name: tmp, mountPath: /tmp}
            - {name: dashboards, mountPath: /etc/dashboards}
            - {name: config, mountPath: /etc/grafana/provisioning/datasources/veilway.yaml, subPath: datasources.yaml}
            - {name: config, mountPath: /etc/grafana/provisioning/dashboards/veilway.yaml, subPath: dashboards.yaml}
      volumes:
        # Everything is provisioned, so nothing is lost with the pod but edits by hand.
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: dashboards, configMap: {name: {{ include "veilway.name" . }}-dashboards}}
        - {name: config, configMap: {name: {{ include "veilway.name" . }}-grafana}}
{{- end }}
