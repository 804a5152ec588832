"""Ranks each card against the others of its model."""
