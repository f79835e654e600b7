"""Parquet files that belong to no table format."""

import re
from collections.abc import Sequence

from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import File, file_of_row, paths_of, spark_path
from sdams_spark.reviews.table import Table
from sdams_spark.settings.inputs import Input


def read_parquet(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    if files[0].member:
        raise InputError(
            f"'{files[0].name}' is Parquet, which Spark cannot read packed. Unpack it."
        )
    reader = spark.read.option("mergeSchema", True)
    base = spark_path(source.path).rstrip("/")
    if not re.search(r"[*?\[{]", base) and re.search("=.*/", files[0].uri.partition(base[-60:])[2]):
        reader = reader.option("basePath", base)  # Folders such as domain=books become columns.
    return [Table.of_frame("parquet", reader.parquet(*paths_of(files)), file_of_row())]
