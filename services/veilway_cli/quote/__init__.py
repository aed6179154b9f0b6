"""The command line of providers, their edge nodes, and quotes."""
