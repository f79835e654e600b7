"""Learning from labels, which all methods share, and the `source-only` baseline."""
