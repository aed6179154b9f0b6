{{- /* Only these are routed, so the probes stay inside. */}}
{{- $paths := include "veilway.hasConsole" . | empty | ternary (list "/v1") (list "/v1" "/console") }}
{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "veilway.metadata" (list $ "gateway") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}]
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range $paths }}
          - path: {{ . }}
            pathType: Prefix
            backend: {service: {name: {{ include "veilway.name" $ }}, port: {name: http}}}
          {{- end }}
{{- end }}
{{- end }}
{{- with .Values.httpRoute }}
{{- if .enabled }}
{{- /* After `helm upgrade --reuse-values`, a value that is newer than the release is absent. */}}
{{- $timeout := int (dig "timeoutSeconds" 120 .) }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{- include "veilway.metadata" (list $ "gateway") | nindent 2 }}
spec:
  parentRefs: {{ toJson .parentRefs }}
  hostnames: {{ toJson .hostnames }}
  rules:
    - matches:
        {{- range $paths }}
        - {path: {type: PathPrefix, value: {{ . }}}}
        {{- end }}
      backendRefs: [{name: {{ include "veilway.name" $ }}, port: {{ $.Values.service.port }}}]
      {{- if and $timeout (not .gke) }}
      timeouts: {request: {{ $timeout }}s}
      {{- end }}
{{- if .gke }}
{{- $service := dict "group" "" "kind" "Service" "name" (include "veilway.name" $) }}
---
apiVersion: networking.gke.io/v1
kind: HealthCheckPolicy
metadata: {{- include "veilway.metadata" (list $ "gateway") | nindent 2 }}
spec:
  targetRef: {{ toJson $service }}
  default:
    config: {type: HTTP, httpHealthCheck: {portSpecification: USE_SERVING_PORT, requestPath: /readyz}}
{{- if $timeout }}
---
apiVersion: networking.gke.io/v1
kind: GCPBackendPolicy
metadata: {{- include "veilway.metadata" (list $ "gateway") | nindent 2 }}
spec:
  targetRef: {{ toJson $service }}
  default: {timeoutSec: {{ $timeout }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
