"""Spark: from the files that users have to one review table, with every row accounted for."""
