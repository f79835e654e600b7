"""Runs, manifests and models, in a folder or at a URI. docs/store.md gives the format."""
