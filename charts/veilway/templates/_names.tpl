{{/* Templates here take the root, or a list of the root and a component's name. */}}

{{- define "veilway.name" -}}
{{- ternary .Release.Name (printf "%s-veilway" .Release.Name) (contains "veilway" .Release.Name) | trunc 36 | trimSuffix "-" -}}
{{- end }}

{{- define "veilway.secret" -}}
{{- .Values.existingSecret | default (include "veilway.name" .) -}}
{{- end }}

{{- define "veilway.url" -}}
http://{{ include "veilway.name" . }}:{{ .Values.service.port }}
{{- end }}

{{- define "veilway.host" -}}
{{- $ := first . -}}
{{ include "veilway.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{- define "veilway.kafkaServers" -}}
{{- ternary (printf "%s:9092" (include "veilway.host" (list . "kafka"))) .Values.kafka.servers .Values.kafka.bundled -}}
{{- end }}

{{- define "veilway.release" -}}
app.kubernetes.io/name: veilway
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "veilway.selector" -}}
{{ include "veilway.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "veilway.metadata" -}}
name: {{ include "veilway.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace }}
labels: {{- include "veilway.selector" . | nindent 2 }}
{{- end }}

{{- define "veilway.autoscaling" -}}
{{- if ne .Values.autoscaling.mode "auto" -}}
{{ .Values.autoscaling.mode }}
{{- else -}}
{{ ternary "keda" "hpa" (.Capabilities.APIVersions.Has "keda.sh/v1alpha1") }}
{{- end -}}
{{- end }}
