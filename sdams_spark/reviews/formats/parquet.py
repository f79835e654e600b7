"""Parquet files that belong to no table format."""

import re
from collections.abc import Sequence

import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import file_of_row, paths_of, uri_of
from sdams_spark.reviews.table import Table, column_named
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.files import File, local_path

_MICROSECOND = "INTERVAL '0.000001' SECOND"


def read_parquet(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    if files[0].member:
        raise InputError(f"'{files[0].name}' is Parquet, which cannot be read packed. Unpack it.")
    reader = spark.read.option("mergeSchema", True)
    base = uri_of(source.path).rstrip("/")
    if not re.search(r"[*?\[{]", base) and re.search("=.*/", files[0].uri.partition(base[-60:])[2]):
        reader = reader.option("basePath", base)  # Folders such as shop=books become columns.
    rows = reader.parquet(*paths_of(files))
    columns = {name: column_named(name) for name in rows.columns}
    # Spark gives pandas' nanoseconds as numbers. They are good dates, but not fit to write back.
    for field in pq.read_schema(path) if (path := local_path(files[0].uri)) else ():
        if str(field.type).startswith("timestamp[ns") and (field.name, "bigint") in rows.dtypes:
            micros = F.call_function("div", columns[field.name], F.lit(1000))
            as_written = F.expr("TIMESTAMP_NTZ '1970-01-01'") + micros * F.expr(_MICROSECOND)
            columns[field.name] = F.timestamp_micros(micros) if field.type.tz else as_written
    return [Table.of("parquet", rows, list(columns.items()), file_of_row())]
