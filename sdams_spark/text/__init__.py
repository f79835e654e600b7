"""Text without Spark: markup, tokens, features, the spaCy parse and the polarity rules."""
