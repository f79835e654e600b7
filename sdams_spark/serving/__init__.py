"""Applies a run's models to texts in one process, with no Spark."""
