"""The experiments, a suite to a file."""
