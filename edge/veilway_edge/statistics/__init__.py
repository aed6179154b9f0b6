"""A provider's part in pooled statistics."""
