"""A provider's part in a scalar product."""
