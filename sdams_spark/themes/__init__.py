"""Themes in a run: the user's file, finding them for each model, and `sdams themes`."""
