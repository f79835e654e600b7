"""For spark-submit: `sdams aspects`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["aspects", *sys.argv[1:]])
