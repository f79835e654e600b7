"""`sdams benchmark`: the papers' experiments, and those for sdams-plus."""
