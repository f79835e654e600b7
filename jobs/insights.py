"""For spark-submit: `sdams insights`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["insights", *sys.argv[1:]])
