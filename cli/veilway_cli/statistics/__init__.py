"""The command line of pooled statistics."""
