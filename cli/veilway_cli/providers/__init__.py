"""The operator's command line for providers."""
