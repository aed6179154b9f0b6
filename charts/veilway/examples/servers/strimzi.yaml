# Three Kafka nodes with TLS and SCRAM, for Strimzi 1.0. The chart's migration makes the topics.
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: veilway}
spec:
  replicas: 3
  roles: [controller, broker]
  storage: {type: persistent-claim, size: 50Gi}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: veilway}
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
    authorization: {type: simple}
    config:
      auto.create.topics.enable: false
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
  entityOperator: {userOperator: {}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: veilway-app
  labels: {strimzi.io/cluster: veilway}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: veilway., patternType: prefix}
        operations: [Create, Alter, Describe, Read, Write]
      - resource: {type: group, name: veilway., patternType: prefix}
        operations: [Describe, Read]
