"""The HTTP API. It authenticates and queues jobs, and does no protocol cryptography."""
