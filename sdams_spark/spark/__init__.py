"""Starts Spark, and runs its jobs side by side."""

import pyspark

from sdams_spark.common.errors import InputError

if int(pyspark.__version__.partition(".")[0]) < 4:  # Every job comes through here.
    raise InputError(f"sdams needs Spark 4.0 or later, and this is Spark {pyspark.__version__}.")
