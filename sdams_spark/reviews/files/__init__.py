"""Finds an input's files, and opens them."""
