"""For spark-submit: `sdams score`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["score", *sys.argv[1:]])
