"""The command line of indoor positioning."""
