"""For spark-submit: `sdams rollback`."""

import sys

from sdams_spark.cli import main

if __name__ == "__main__":
    main(["rollback", *sys.argv[1:]])
