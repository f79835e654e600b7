"""Readable sentiment models for domains that have no labels."""

__version__ = "0.4.0"
