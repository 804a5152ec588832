"""Compares cards: sentences, tables, and a page of charts."""
