# An Ingress with a certificate from cert-manager, and images from a private mirror.
ingress:
  enabled: true
  className: traefik
  host: veilway.example.com
  tlsSecret: veilway-tls
  annotations: {cert-manager.io/cluster-issuer: letsencrypt}
imageRegistry: mirror.example.com
imagePullSecrets: [mirror]
