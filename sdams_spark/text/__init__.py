"""Text, without Spark or spaCy: markup, languages and terms."""
