{{- if .Values.loadtest.enabled }}
{{- range $role := list "master" "worker" }}
{{- $own := list $ (ternary "locust" "locust-worker" (eq $role "master")) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  replicas: {{ ternary 1 $.Values.loadtest.workers (eq $role "master") }}
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  template:
    metadata:
      labels: {{- include "veilway.selector" $own | nindent 8 }}
    spec:
      {{- include "veilway.ownPod" $ | nindent 6 }}
      containers:
        - name: locust
          {{- include "veilway.ownContainer" $ | nindent 10 }}
          command: [locust, -f, /opt/veilway/loadtests/locustfile.py, --{{ $role }}]
          resources: {{ toJson $.Values.loadtest.resources }}
          env:
            {{- include "veilway.asOperator" $ | nindent 12 }}
            - {name: LOCUST_MASTER_NODE_HOST, value: {{ include "veilway.name" $ }}-locust}
          {{- if eq $role "master" }}
          readinessProbe: {tcpSocket: {port: 8089}, periodSeconds: 2}
          {{- end }}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "veilway.metadata" (list . "locust") | nindent 2 }}
spec:
  selector: {{- include "veilway.selector" (list . "locust") | nindent 4 }}
  ports: [{name: web, port: 8089}, {name: workers, port: 5557}]
{{- end }}
