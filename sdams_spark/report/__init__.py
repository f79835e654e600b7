"""The report: one self-contained HTML page about a run. No Spark."""
