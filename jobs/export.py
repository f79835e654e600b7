"""For spark-submit: `sdams export`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["export", *sys.argv[1:]])
