# The bundled servers, with Prometheus and Grafana.
prometheus: {bundled: true}
grafana: {bundled: true}
