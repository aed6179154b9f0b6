"""Surveys, venues and the positioning demo."""
