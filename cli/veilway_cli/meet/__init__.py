"""The command line of meetings."""
