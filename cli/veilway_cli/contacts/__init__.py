"""The command line of shared contacts."""
