"""`sample`: a sheet of random reviews, for a person or a language model to code."""
