"""Reads surveys as people save them, and makes radio maps of them."""
