{{/*
A server's Service, and its StatefulSet up to the pod's containers and volumes.
Takes the root, its name, its port, and the id of its image's user.
*/}}
{{- define "veilway.server" -}}
{{- $ := first . }}{{ $own := slice . 0 2 }}{{ $values := get $.Values (index . 1) -}}
apiVersion: v1
kind: Service
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  selector: {{- include "veilway.selector" $own | nindent 4 }}
  ports: [{name: tcp, port: {{ index . 2 }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "veilway.metadata" $own | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "veilway.name" $ }}-{{ last $own }}
  selector:
    matchLabels: {{- include "veilway.selector" $own | nindent 6 }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $values.storage.size }}}}
        {{- with $values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
  template:
    metadata:
      labels: {{- include "veilway.selector" $own | nindent 8 }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "veilway.pod" (list $ (last .)) | nindent 6 }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
{{- end }}
