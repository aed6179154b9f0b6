{{- if .Values.kafka.bundled }}
{{ include "veilway.server" (list . "kafka" 9092 1000) }}
      containers:
        - name: kafka
          {{- include "veilway.serverContainer" (list . .Values.kafka) | nindent 10 }}
          # The image's own start-up writes into /opt/kafka, which is read-only here.
          command:
            - sh
            - -ec
            - |
              echo "$PROPERTIES" > /tmp/server.properties
              /opt/kafka/bin/kafka-storage.sh format --ignore-formatted -t dmVpbHdheS1jaGFydC0wMQ -c /tmp/server.properties
              exec /opt/kafka/bin/kafka-server-start.sh /tmp/server.properties
          env:
            - {name: KAFKA_HEAP_OPTS, value: -Xms256m -Xmx512m}
            - {name: LOG_DIR, value: /tmp/logs}
            - name: PROPERTIES
              value: |
                process.roles=broker,controller
                node.id=1
                log.dirs=/var/lib/kafka/data/log
                listeners=PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
                advertised.listeners=PLAINTEXT://{{ include "veilway.kafkaServers" . }}
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:9093
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                group.initial.rebalance.delay.ms=0
          readinessProbe: {tcpSocket: {port: 9092}, periodSeconds: 5}
          volumeMounts:
            - {name: data, mountPath: /var/lib/kafka/data}
            - {name: tmp, mountPath: /tmp}
      volumes: [{name: tmp, emptyDir: {}}]
{{- end }}
