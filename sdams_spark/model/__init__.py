"""What a stored model is, and how it scores. No training."""
