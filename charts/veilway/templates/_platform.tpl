{{/* How the platform's processes reach their servers. */}}

{{- define "veilway.partitions" -}}
{{- with .Values.workers }}{{ max .quick.maxReplicas .slow.maxReplicas .prepare.maxReplicas }}{{ end }}
{{- end }}

{{/* Takes a value. Printed as it is, a large number would get an exponent. */}}
{{- define "veilway.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end }}
{{- end }}

{{/* After `helm upgrade --reuse-values`, a value that is newer than the release is absent. */}}
{{- define "veilway.hasConsole" -}}
{{- if dig "enabled" true (.Values.console | default dict) }}true{{ end }}
{{- end }}

{{- define "veilway.settings" -}}
{{- $pools := .Values.workers -}}
{{- $settings := dict "METRICS_HOST" "0.0.0.0" "METRICS_PORT" 9464 "KAFKA_SERVERS" (include "veilway.kafkaServers" .) -}}
{{- $_ := set $settings "KAFKA_PARTITIONS" (include "veilway.partitions" .) -}}
{{- /* Load is shed only well past the lag at which a pool is at its largest. */ -}}
{{- range $lane, $pool := $pools }}
{{- $_ := set $settings (printf "%s_BACKLOG" (upper $lane)) (max 50 (mul 2 $pool.lag $pool.maxReplicas)) }}
{{- end }}
{{- with .Values.gateway.keepAliveSeconds }}{{ $_ := set $settings "KEEP_ALIVE_SECONDS" . }}{{ end }}
{{- with .Values.kafka }}
{{- $pairs := list }}
{{- range $name, $value := .topicConfig }}
{{- $pairs = append $pairs (printf "%s=%s" $name (include "veilway.text" $value)) }}
{{- end }}
{{- with $pairs }}{{ $_ := set $settings "KAFKA_TOPIC_CONFIG" (join "," .) }}{{ end }}
{{- $_ := merge $settings (dict "KAFKA_PROTOCOL" .protocol "KAFKA_MECHANISM" .mechanism "KAFKA_USERNAME" .username) }}
{{- if .ca.secret }}{{ $_ := set $settings "KAFKA_CA_FILE" "/etc/veilway/kafka/ca.crt" }}{{ end }}
{{- if .certificateSecret }}
{{- $_ := merge $settings (dict "KAFKA_CERTIFICATE_FILE" "/etc/veilway/kafka/tls.crt" "KAFKA_KEY_FILE" "/etc/veilway/kafka/tls.key") }}
{{- end }}
{{- end }}
{{- range $name, $value := .Values.settings }}{{ $_ := set $settings $name $value }}{{ end }}
{{- range $name, $value := $settings }}
- {name: VEILWAY_{{ $name }}, value: {{ include "veilway.text" $value | quote }}}
{{- end }}
{{- end }}

{{- define "veilway.environment" -}}
{{- $secret := include "veilway.secret" . -}}
{{ include "veilway.fromSecret" (list "VEILWAY_MASTER_KEY" $secret "master-key") }}
{{- with .Values.postgresql }}
{{- if .bundled }}
{{ include "veilway.fromSecret" (list "PGPASSWORD" $secret "postgresql-password") }}
- {name: VEILWAY_DATABASE_URL, value: "postgresql://veilway@{{ include "veilway.name" $ }}-postgresql/veilway"}
{{- else }}
{{ include "veilway.fromSecret" (list "VEILWAY_DATABASE_URL" .url.secret .url.key) }}
{{- end }}
{{- if .ca.secret }}
- {name: PGSSLMODE, value: verify-full}
- {name: PGSSLROOTCERT, value: /etc/veilway/postgresql/ca.crt}
{{- end }}
{{- end }}
{{- if .Values.redis.bundled }}
{{ include "veilway.fromSecret" (list "REDIS_PASSWORD" $secret "redis-password") }}
- {name: VEILWAY_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ include "veilway.name" . }}-redis"}
{{- else }}
{{ include "veilway.fromSecret" (list "VEILWAY_REDIS_URL" .Values.redis.url.secret .Values.redis.url.key) }}
{{- end }}
{{- with .Values.kafka.password }}
{{- if .secret }}
{{ include "veilway.fromSecret" (list "VEILWAY_KAFKA_PASSWORD" .secret .key) }}
{{- end }}
{{- end }}
{{- include "veilway.settings" . }}
{{- end }}

{{- define "veilway.mounts" -}}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  - {name: certificates, mountPath: /etc/veilway, readOnly: true}
{{- end }}

{{- define "veilway.volumes" -}}
{{- $sources := list -}}
{{- range $server := list "kafka" "postgresql" "redis" }}
{{- $ca := (get $.Values $server).ca }}
{{- if $ca.secret }}
{{- $sources = append $sources (dict "secret" (dict "name" $ca.secret "items" (list (dict "key" $ca.key "path" (printf "%s/ca.crt" $server))))) }}
{{- end }}
{{- end }}
{{- with .Values.kafka.certificateSecret }}
{{- $files := list (dict "key" "tls.crt" "path" "kafka/tls.crt") (dict "key" "tls.key" "path" "kafka/tls.key") }}
{{- $sources = append $sources (dict "secret" (dict "name" . "items" $files)) }}
{{- end -}}
volumes:
  - {name: tmp, emptyDir: {}}
  - {name: certificates, projected: {sources: {{ toJson $sources }}}}
{{- end }}
