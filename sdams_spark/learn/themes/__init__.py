"""Finds a domain's themes from which words share a clause, and grows the user's own."""
