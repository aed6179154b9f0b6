{{- $roles := merge (dict "refill" .Values.refill "schedule" .Values.schedule) .Values.workers }}
{{- range $role, $values := $roles }}
{{- $own := list $ $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  {{- if or (not $values.lag) (eq (include "veilway.autoscaling" $) "none") }}
  replicas: {{ $values.replicas | default $values.minReplicas | default 1 }}
  {{- end }}
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}}
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "veilway.selector" $own | nindent 8 }}
        veilway/metrics: "true"
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "veilway.ownPod" $ | nindent 6 }}
      {{- include "veilway.volumes" $ | nindent 6 }}
      {{- include "veilway.spread" $own | nindent 6 }}
      # A worker finishes the job in hand, and a batch for a large venue takes minutes.
      terminationGracePeriodSeconds: {{ ternary 600 30 (eq $role "prepare") }}
      containers:
        - name: {{ $role }}
          {{- include "veilway.ownContainer" $ | nindent 10 }}
          {{- include "veilway.mounts" $ | nindent 10 }}
          args: [worker, {{ $role }}]
          resources: {{ toJson $values.resources }}
          env: {{- include "veilway.environment" $ | nindent 12 }}
          ports: [{name: metrics, containerPort: 9464}]
          startupProbe: {tcpSocket: {port: metrics}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /metrics, port: metrics}, periodSeconds: 30, timeoutSeconds: 20}
{{- if $values.lag }}
---
{{ include "veilway.budget" $own }}
{{- end }}
{{- end }}
