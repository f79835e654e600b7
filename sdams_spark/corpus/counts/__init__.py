"""Each domain's word counts and pair counts."""
