"""The maths, without Spark or I/O: sparse matrices in, weights out."""
