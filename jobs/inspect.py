"""For spark-submit: `sdams inspect`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["inspect", *sys.argv[1:]])
