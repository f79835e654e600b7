"""Pairs of describing words that agree or contrast: the edges of the sentiment graph."""
