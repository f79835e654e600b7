"""For spark-submit: `sdams benchmark`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["benchmark", *sys.argv[1:]])
