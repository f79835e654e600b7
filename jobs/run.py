"""For spark-submit: `sdams run`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
