"""Spark: applies models to tables, writes the results, and measures them against labels."""
