"""For spark-submit: `sdams train`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
