# A primary and two standbys. It makes the Secrets veilway-db-app and veilway-db-ca. Add backups.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: veilway-db}
spec:
  instances: 3
  storage: {size: 50Gi}
  bootstrap: {initdb: {database: veilway, owner: veilway}}
  postgresql:
    parameters: {max_connections: "300"}
    # A failover must not forget a failed face login, or a deleted template.
    synchronous: {method: any, number: 1}
