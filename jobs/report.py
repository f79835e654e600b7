"""For spark-submit: `sdams report`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["report", *sys.argv[1:]])
