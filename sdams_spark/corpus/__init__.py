"""Spark: parse in parallel, aggregate, and hand the driver bounded tables."""
