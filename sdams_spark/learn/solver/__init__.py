"""ADMM, and the losses that it minimises."""
