{{- /*
At an upgrade this is a hook, so that it ends before any pod changes, and a failure changes none.
At an install the bundled servers do not exist until the hooks are over, so it is a plain Job, and
the gateways are not ready before it is done. A Job cannot be changed, so its name follows its inputs.
*/}}
{{- $component := ternary "migrate" (printf "setup-%s" (toJson .Values | print .Chart.Version | sha256sum | trunc 8)) .Release.IsUpgrade }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "veilway.metadata" (list . $component) | nindent 2 }}
  {{- if .Release.IsUpgrade }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "veilway.selector" (list . "migrate") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "veilway.ownPod" . | nindent 6 }}
      {{- include "veilway.volumes" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "veilway.ownContainer" . | nindent 10 }}
          {{- include "veilway.mounts" . | nindent 10 }}
          args: [migrate, --wait, "{{ ternary 60 900 .Release.IsUpgrade }}"]
          resources: {{ toJson .Values.schedule.resources }}
          env:
            {{- include "veilway.environment" . | nindent 12 }}
            - {name: VEILWAY_FIRST_TENANT, value: {{ quote .Values.firstTenant }}}
            {{- include "veilway.fromSecret" (list "VEILWAY_FIRST_KEY" (include "veilway.secret" .) "operator-key") | nindent 12 }}
