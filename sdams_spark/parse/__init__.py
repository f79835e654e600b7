"""The spaCy pipeline, and what is found with it. No Spark."""
