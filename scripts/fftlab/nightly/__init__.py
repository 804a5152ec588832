"""Runs suites of cases, and keeps their history."""
