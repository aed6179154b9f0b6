"""Measurements of Veilway beside its peers."""
