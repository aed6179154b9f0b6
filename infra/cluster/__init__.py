"""A one-node Kubernetes with no Docker, and `make test-cluster` on it."""
