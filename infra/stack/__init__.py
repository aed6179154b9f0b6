"""The distributed platform on loopback, with no containers."""
