"""The demos of sessions between two devices."""
