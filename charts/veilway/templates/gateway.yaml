{{- $own := list . "gateway" }}
{{- $scales := gt (int .Values.gateway.maxReplicas) (int .Values.gateway.replicas) }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  {{- if not $scales }}
  replicas: {{ .Values.gateway.replicas }}
  {{- end }}
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}}
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "veilway.selector" $own | nindent 8 }}
        veilway/metrics: "true"
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "veilway.ownPod" . | nindent 6 }}
      {{- include "veilway.volumes" . | nindent 6 }}
      {{- include "veilway.spread" $own | nindent 6 }}
      terminationGracePeriodSeconds: 45
      containers:
        - name: gateway
          {{- include "veilway.ownContainer" . | nindent 10 }}
          {{- include "veilway.mounts" . | nindent 10 }}
          args: [serve, --host, 0.0.0.0]
          resources: {{ toJson .Values.gateway.resources }}
          env:
            {{- include "veilway.environment" . | nindent 12 }}
            {{- include "veilway.fromSecret" (list "VEILWAY_ADMIN_KEY" (include "veilway.secret" .) "admin-key") | nindent 12 }}
            - {name: VEILWAY_CONSOLE, value: {{ include "veilway.hasConsole" . | default "false" | quote }}}
            - {name: VEILWAY_CONSOLE_IMPORT_MEGABYTES, value: {{ dig "importMegabytes" 640 (.Values.console | default dict) | int | quote }}}
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9464}
          startupProbe: {httpGet: {path: /livez, port: http}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /livez, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          # Proxies go on sending for a moment after a pod starts to end.
          lifecycle: {preStop: {sleep: {seconds: 5}}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "veilway.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "veilway.selector" $own | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "veilway.selector" $own | nindent 4 }}
  ports: [{name: http, port: {{ .Values.service.port }}, targetPort: http}]
---
{{ include "veilway.budget" $own }}
{{- if $scales }}
---
{{ include "veilway.byCpu" (list . "gateway" .Values.gateway.replicas .Values.gateway.maxReplicas) }}
{{- end }}
