"""Statistics that providers pool under a key that nobody holds."""
