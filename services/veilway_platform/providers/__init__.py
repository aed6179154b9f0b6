"""Providers: who they are, and how features ask their edge nodes."""
