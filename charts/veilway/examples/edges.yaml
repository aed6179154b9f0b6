# An edge node in the cluster. First:
#   veilway edge init --url "$VEILWAY_URL" --tariff plans.json
#   kubectl create secret generic bikes-edge --from-file=edge.keys --from-literal=token="$(veilway provider add bikes)"
#   kubectl create configmap bikes-tariff --from-file=plans.json
edges:
  bikes:
    secret: bikes-edge
    configMap: bikes-tariff
    config: |
      tariff = "plans.json"

      [co2]
      grams_per_km = 5
