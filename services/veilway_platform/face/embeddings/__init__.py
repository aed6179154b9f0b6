"""Reads known people's faces, and calibrates face login on them."""
