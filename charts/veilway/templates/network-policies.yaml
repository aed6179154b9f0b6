{{- if .Values.networkPolicy.enabled }}
{{- /* Policies add up. Traffic out is left open: to issuers, tariffs and servers elsewhere. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "veilway.metadata" (list . "inside") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "veilway.release" . | nindent 6 }}
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "veilway.release" . | nindent 14 }}
            # An edge node may run a provider's own code, and needs only the gateway.
            matchExpressions: [{key: veilway/edge, operator: DoesNotExist}]
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.monitoringNamespace }}}}
      ports: [{port: 9464}]
    {{- if and .Values.kafka.bundled (eq (include "veilway.autoscaling" .) "keda") }}
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.kedaNamespace }}}}
      ports: [{port: 9092}]
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "veilway.metadata" (list . "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "veilway.selector" (list . "gateway") | nindent 6 }}
  ingress: [{ports: [{port: 8000}]}]
{{- end }}
