"""Finds an input's files and reads their lines, all through Spark, so that any URI works."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from urllib.parse import urlsplit

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.table import MAX_RECORD_BYTES, is_not_blank
from sdams_spark.spark.threads import side_by_side

_HEAD_LINES = 200
_HEAD_LINE_CHARS = 20_000
_SMALL_FILE_BYTES = 2_000_000
"""Below the least that Spark puts in one task, so such a file's lines stay in order."""
_FILES_PER_JOB = 200
_BYTE_ORDER_MARK = "\ufeff"


def list_files(spark: SparkSession, path: str) -> dict[str, int]:
    """The URI and size of each file under a path. Like Spark, it skips `_*` and `.*` files."""
    reader = spark.read.format("binaryFile").option("recursiveFileLookup", True)
    try:
        files = reader.load(spark_path(path)).select("path", "length").collect()
    except AnalysisException as error:
        if error.getCondition() != "PATH_NOT_FOUND":
            raise
        raise InputError(f"'{path}' does not exist. Check the path.") from error
    if not any(file.length for file in files):
        raise InputError(
            f"'{path}' is empty, or holds only files whose names start with '_' or '.', "
            "which Spark does not read."
        )
    return {file.path: file.length for file in sorted(files) if file.length}


def spark_path(path: str) -> str:
    """A local path made absolute, and escaped unless it is a glob. Others are left to Spark."""
    if urlsplit(path).scheme:
        return path
    local = Path(path).expanduser().absolute()
    if local.exists():
        return literal(f"file:{local}")
    return f"file:{local}" if re.search(r"[*?\[{]", path) and not Path(path).is_absolute() else path


def literal(uri: str) -> str:
    """The pattern that matches this URI alone."""
    return re.sub(r"([*?\[\]{}\\])", r"\\\1", uri)


def file_of_row() -> Column:
    """The URI of the file from which a row is being read."""
    return F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))


def read_lines(
    spark: SparkSession,
    files: Sequence[str],
    encoding: str,
    separator: str | None = None,
    repair: bool = True,
) -> DataFrame:
    """value, file: each line, or each record that ends in `separator`, unless it is blank.

    Replacing bad UTF-8 is slow, so a caller whose parser does that can turn `repair` off.
    """
    paths = [literal(file) for file in files]
    value = F.col("value")
    if encoding == "UTF-8":
        # A filter after the repair would make Spark repair each line several times.
        lines = _not_blank(spark.read.text(paths, lineSep=separator))
        value = F.make_valid_utf8(_without_mark(value)) if repair else _without_mark(value)
        return lines.select(value.alias("value"), _file())
    if not encoding.startswith("UTF-16"):
        lines = spark.read.text(paths, lineSep=separator)
        value = F.decode(value.cast("binary"), encoding)
    elif separator:
        lines = read_whole(spark, files, encoding)
        return _not_blank(lines.select(F.explode(F.split(value, separator)).alias("value"), "file"))
    else:
        # Only the CSV reader decodes before it splits. U+FFFF is no character, so no text has it.
        options = {"sep": "\uffff", "quote": "", "maxCharsPerColumn": str(MAX_RECORD_BYTES)}
        reader = spark.read.options(multiLine=True, encoding=encoding, **options)
        lines = reader.csv(paths, "value string")
    return _not_blank(lines.select(_without_mark(value).alias("value"), _file()))


def read_whole(spark: SparkSession, files: Sequence[str], encoding: str) -> DataFrame:
    """value, file: the text of each file."""
    texts = spark.read.text([literal(file) for file in files], wholetext=True)
    value = _without_mark(F.decode(F.col("value").cast("binary"), encoding))
    return texts.select(value.alias("value"), _file())


def read_heads(
    spark: SparkSession, sizes: Mapping[str, int], encoding: str
) -> list[tuple[str, list[str]]]:
    """Each file with its first lines that are not blank, cut short. Small files share a job."""
    small = [file for file, size in sizes.items() if size < _SMALL_FILE_BYTES]
    groups = [small[at : at + _FILES_PER_JOB] for at in range(0, len(small), _FILES_PER_JOB)]
    groups += [[file] for file, size in sizes.items() if size >= _SMALL_FILE_BYTES]
    return list(chain(*side_by_side(spark, lambda files: _heads(spark, files, encoding), groups)))


def _heads(spark: SparkSession, files: Sequence[str], encoding: str) -> list[tuple[str, list[str]]]:
    line = F.substring("value", 1, _HEAD_LINE_CHARS).alias("line")
    # Carriage returns stay in, to show which line ends a table has.
    separator = None if encoding.startswith("UTF-16") else "\n"
    lines = read_lines(spark, files, encoding, separator).select("file", line)
    if len(files) == 1:
        return [(files[0], [row.line for row in lines.take(_HEAD_LINES)])]
    number = F.row_number().over(Window.partitionBy("file").orderBy("order"))
    ordered = lines.withColumn("order", F.monotonically_increasing_id())
    first = ordered.withColumn("number", number).where(F.col("number") <= _HEAD_LINES)
    by_file = groupby(first.orderBy("file", "number").collect(), lambda row: row.file)
    return [(file, [row.line for row in rows]) for file, rows in by_file]


def _file() -> Column:
    return file_of_row().alias("file")


def _without_mark(value: Column) -> Column:
    return F.when(value.startswith(_BYTE_ORDER_MARK), F.substring(value, 2, 2**31 - 1)).otherwise(
        value
    )


def _not_blank(lines: DataFrame) -> DataFrame:
    return lines.where(is_not_blank(F.col("value")))
