"""For spark-submit: `sdams demo`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["demo", *sys.argv[1:]])
