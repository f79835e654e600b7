"""For spark-submit: `sdams status`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["status", *sys.argv[1:]])
