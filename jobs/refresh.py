"""For spark-submit: `sdams refresh`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["refresh", *sys.argv[1:]])
