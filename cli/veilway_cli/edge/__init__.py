"""The command line of a provider's edge node."""
