"""Finds personal details in text, and masks them. No Spark."""
