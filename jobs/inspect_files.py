"""For spark-submit: `sdams inspect`. As inspect.py it would hide Python's own module."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["inspect", *sys.argv[1:]])
