"""Starts Spark, and runs its jobs side by side."""
