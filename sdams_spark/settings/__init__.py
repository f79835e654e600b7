"""Validated settings. Nothing here imports Spark, spaCy or numpy, so it loads at once."""
