"""SDAMS (Wu and Huang 2016)."""
