apiVersion: v1
kind: Pod
metadata:
  {{- include "veilway.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "veilway.ownPod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: demo
      {{- include "veilway.ownContainer" . | nindent 6 }}
      # Every feature through the Service, each checked against the answer in the clear.
      args: [demo]
      env: {{- include "veilway.asOperator" . | nindent 8 }}
      resources: {requests: {cpu: 50m, memory: 512Mi}, limits: {memory: 3Gi}}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
  volumes: [{name: tmp, emptyDir: {}}]
