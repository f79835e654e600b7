"""sdams-plus, the default method, which needs no labels."""
