"""For spark-submit: `sdams alerts`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["alerts", *sys.argv[1:]])
