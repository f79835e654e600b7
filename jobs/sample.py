"""For spark-submit: `sdams sample`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["sample", *sys.argv[1:]])
