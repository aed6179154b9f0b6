{{- if .Values.prometheus.bundled }}
{{- $config := printf `global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: veilway
    dns_sd_configs: [{names: [%s], type: A, port: 9464, refresh_interval: 10s}]
` (include "veilway.host" (list . "metrics")) }}
{{- $files := dict "prometheus.yml" $config "alerts.yaml" (include "veilway.alerts" .) }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "veilway.metadata" (list . "prometheus") | nindent 2 }}
data: {{- toYaml $files | nindent 2 }}
---
{{ include "veilway.server" (list . "prometheus" 9090 65534) }}
      containers:
        - name: prometheus
          {{- include "veilway.serverContainer" (list . .Values.prometheus) | nindent 10 }}
          args:
            - --config.file=/etc/prometheus/prometheus.yml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time={{ .Values.prometheus.retention }}
          # Restarts it when its files change.
          env: [{name: CHECKSUM, value: {{ toJson $files | sha256sum | quote }}}]
          readinessProbe: {httpGet: {path: /-/ready, port: 9090}, periodSeconds: 5, timeoutSeconds: 5}
          volumeMounts:
            - {name: data, mountPath: /prometheus}
            - {name: config, mountPath: /etc/prometheus}
      volumes: [{name: config, configMap: {name: {{ include "veilway.name" . }}-prometheus}}]
{{- end }}
