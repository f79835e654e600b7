"""The things that a review names, and the words that may judge them."""
