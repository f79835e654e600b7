"""For spark-submit: `sdams clean`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["clean", *sys.argv[1:]])
