"""Formats that fix their own columns: plain text, fastText, Blitzer's pseudo-XML and Parquet."""

import re
from collections.abc import Sequence

import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.contents import read_lines
from sdams_spark.reviews.files.listing import file_of_row, paths_of, uri_of
from sdams_spark.reviews.table import Table, bounded_record, column_named
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.files import File, local_path

_MICROSECOND = "INTERVAL '0.000001' SECOND"
_BLITZER_FIELDS = (
    "unique_id asin product_name product_type helpful rating title date reviewer "
    "reviewer_location review_text"
)


def read_text(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    columns = [("text", bounded_record())]
    return [Table.of_records("text", _lines(spark, files), columns, F.lit(False))]


def read_fasttext(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    label = F.nullif(F.regexp_extract(bounded_record(), r"^\s*__label__(\S+)", 1), F.lit(""))
    text = F.regexp_replace(bounded_record(), r"^\s*__label__\S+\s?", "")
    columns = [("label", label), ("text", text)]
    has_more_labels = text.startswith("__label__")
    return [Table.of_records("fasttext", _lines(spark, files), columns, has_more_labels)]


def read_blitzer(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    """These files are not XML: they have no root, and bare `&` and control bytes."""

    def field(name: str) -> Column:
        after = F.substring_index(bounded_record(), f"<{name}>", -1)
        value = F.btrim(F.substring_index(after, f"</{name}>", 1), F.lit("\r\n"))
        return F.when(after.contains(f"</{name}>"), value)

    records = _lines(spark, files, end="</review>")
    columns = [(name, field(name)) for name in _BLITZER_FIELDS.split()]
    is_one_review = F.size(F.split(bounded_record(), "</review_text>")) == 2
    return [Table.of_records("blitzer", records, columns, ~is_one_review)]


def _lines(spark: SparkSession, files: Sequence[File], end: str | None = None) -> DataFrame:
    return read_lines(spark, files, end).withColumn("value", F.make_valid_utf8("value"))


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
