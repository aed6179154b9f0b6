"""The tables of face login."""
