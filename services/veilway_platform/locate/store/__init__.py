"""The tables of positioning."""
