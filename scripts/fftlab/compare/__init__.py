"""Judges new runs against base runs."""
