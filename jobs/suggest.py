"""For spark-submit: `sdams suggest`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["suggest", *sys.argv[1:]])
