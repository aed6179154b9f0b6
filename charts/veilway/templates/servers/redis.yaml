{{- if .Values.redis.bundled }}
{{ include "veilway.server" (list . "redis" 6379 999) }}
      containers:
        - name: redis
          {{- include "veilway.serverContainer" (list . .Values.redis) | nindent 10 }}
          # It saves only as it ends, to keep the stacks. The ledger makes an old snapshot harmless.
          args: [redis-server, --dir, /data, --save, "", --shutdown-on-sigterm, save, --requirepass, $(PASSWORD),
                 --maxmemory, {{ .Values.redis.maxmemory }}, --maxmemory-policy, volatile-lru]
          env: {{- include "veilway.fromSecret" (list "PASSWORD" (include "veilway.secret" .) "redis-password") | nindent 12 }}
          readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}]
{{- end }}
