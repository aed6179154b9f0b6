{{- if .Values.postgresql.bundled }}
{{ include "veilway.server" (list . "postgresql" 5432 999) }}
      containers:
        - name: postgresql
          {{- include "veilway.serverContainer" (list . .Values.postgresql) | nindent 10 }}
          args: [-c, max_connections=200]
          env:
            - {name: POSTGRES_USER, value: veilway}
            {{- include "veilway.fromSecret" (list "POSTGRES_PASSWORD" (include "veilway.secret" .) "postgresql-password") | nindent 12 }}
          # While the image sets a new database up, the server listens only on its Unix socket.
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, veilway]}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            # From version 18, the image keeps its data in a folder of this one.
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: run, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: run, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
{{- end }}
