"""Themes: what is stored and how it matches, the user's files, discovery and teaching. No Spark."""
