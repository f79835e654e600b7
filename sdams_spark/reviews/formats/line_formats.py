"""Plain text, fastText lines, and Blitzer's pseudo-XML."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.reviews.files.lines import read_lines
from sdams_spark.reviews.files.listing import File
from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, TOO_LARGE, Table
from sdams_spark.settings.inputs import Input

_BLITZER_FIELDS = (
    "unique_id asin product_name product_type helpful rating title date reviewer "
    "reviewer_location review_text"
)


def read_text(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    lines = read_lines(spark, files)
    return _table("text", lines, [("text", _record())], F.lit(False))


def read_fasttext(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    label = F.nullif(F.regexp_extract(_record(), r"^\s*__label__(\S+)", 1), F.lit(""))
    text = F.regexp_replace(_record(), r"^\s*__label__\S+\s?", "")
    columns = [("label", label), ("text", text)]
    has_more_labels = text.startswith("__label__")
    return _table("fasttext", read_lines(spark, files), columns, has_more_labels)


def read_blitzer(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    """These files are not XML: they have no root, and bare `&` and control bytes."""

    def field(name: str) -> Column:
        after = F.substring_index(_record(), f"<{name}>", -1)
        value = F.btrim(F.substring_index(after, f"</{name}>", 1), F.lit("\r\n"))
        return F.when(after.contains(f"</{name}>"), value)

    records = read_lines(spark, files, separator="</review>")
    columns = [(name, field(name)) for name in _BLITZER_FIELDS.split()]
    is_one_review = F.size(F.split(_record(), "</review_text>")) == 2
    return _table("blitzer", records, columns, ~is_one_review)


def _record() -> Column:
    return F.when(F.octet_length("value") <= MAX_RECORD_BYTES, F.col("value"))


def _table(
    format: str, records: DataFrame, columns: Sequence[tuple[str, Column]], is_malformed: Column
) -> list[Table]:
    problem = F.when(_record().isNull(), TOO_LARGE).when(is_malformed, MALFORMED)
    return [Table.of(format, records, columns, F.col("file"), problem, F.col("value"))]
