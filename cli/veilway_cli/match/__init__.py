"""The command line of scalar products."""
