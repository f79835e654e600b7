"""For spark-submit: `sdams evaluate`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
