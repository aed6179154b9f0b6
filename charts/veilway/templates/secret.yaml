{{- if not .Values.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "veilway.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "veilway.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "veilway.release" . | nindent 4 }}
  annotations:
    # The volumes outlast the release, and are of no use without this.
    helm.sh/resource-policy: keep
data:
  {{- range list "master-key" "admin-key" "operator-key" "postgresql-password" "redis-password" "grafana-password" }}
  {{- $fresh := print (ternary "vwo_" "" (eq . "operator-key")) (randBytes 32 | sha256sum) }}
  {{ . }}: {{ get $kept . | default (b64enc $fresh) | quote }}
  {{- end }}
{{- end }}
