"""The command line of face login."""
