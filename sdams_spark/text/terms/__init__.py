"""From plain text to terms: the feature specs, their tokenisers, and the compiled kernel."""
