# For a release in the namespace veilway, beside what is in servers/, on a cluster with KEDA, the
# Prometheus Operator and a Gateway. docs/deployment.md makes the two Secrets that are yours.
existingSecret: veilway-keys

gateway:
  replicas: 3
  maxReplicas: 12
  resources: {requests: {cpu: 750m}}
autoscaling: {mode: keda, cpuPercent: 80}
workers:
  quick: {minReplicas: 3, maxReplicas: 24, resources: {requests: {cpu: 900m}}}
  slow: {minReplicas: 2, resources: {requests: {cpu: "1"}}}
  prepare: {resources: {requests: {cpu: "2"}}}
refill: {replicas: 2}
settings: {KAFKA_REPLICAS: 3, FIXES_PER_VENUE: 10000000}

postgresql:
  bundled: false
  url: {secret: veilway-db-app}
  ca: {secret: veilway-db-ca}
redis:
  bundled: false
  url: {secret: veilway-redis}
kafka:
  bundled: false
  servers: veilway-kafka-bootstrap.veilway.svc:9093
  protocol: SASL_SSL
  username: veilway-app
  password: {secret: veilway-app}
  ca: {secret: veilway-cluster-ca-cert}

httpRoute:
  enabled: true
  parentRefs: [{name: public, namespace: gateways, sectionName: https}]
  hostnames: [veilway.example.com]

monitoring:
  serviceMonitor: true
  prometheusRule: true
  dashboards: true
  labels: {release: kube-prometheus-stack}
