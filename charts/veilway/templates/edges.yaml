{{- range $name, $edge := .Values.edges }}
{{- $own := list $ (printf "edge-%s" $name) }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
data:
  edge.toml: {{ printf "url = %q\nmetrics_host = \"0.0.0.0\"\nmetrics_port = 9464\n%s" (include "veilway.url" $) $edge.config | b64enc }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  replicas: {{ $edge.replicas | default 1 }}
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "veilway.selector" $own | nindent 8 }}
        veilway/metrics: "true"
        veilway/edge: "true"
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "veilway.ownPod" $ | nindent 6 }}
      containers:
        - name: edge
          {{- include "veilway.ownContainer" $ | nindent 10 }}
          args: [edge, --config, /etc/edge/edge.toml]
          resources: {{ $edge.resources | default $.Values.refill.resources | toJson }}
          env: {{- include "veilway.fromSecret" (list "VEILWAY_EDGE_TOKEN" $edge.secret "token") | nindent 12 }}
          ports: [{name: metrics, containerPort: 9464}]
          startupProbe: {tcpSocket: {port: metrics}, periodSeconds: 2, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /metrics, port: metrics}, periodSeconds: 30, timeoutSeconds: 20}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: files, mountPath: /etc/edge, readOnly: true}
            {{- if $edge.claim }}
            - {name: data, mountPath: /data}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: files
          projected:
            sources:
              - secret: {name: {{ include "veilway.name" $ }}-{{ last $own }}}
              - secret: {name: {{ quote $edge.secret }}, items: [{key: edge.keys, path: edge.keys}]}
              {{- with $edge.configMap }}
              - configMap: {name: {{ quote . }}}
              {{- end }}
        {{- with $edge.claim }}
        - {name: data, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
{{- end }}
