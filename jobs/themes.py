"""For spark-submit: `sdams themes`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["themes", *sys.argv[1:]])
