"""The text of files that share an encoding, by the line or whole."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import File, file_of_row, paths_of
from sdams_spark.reviews.files.packed import as_text, scan
from sdams_spark.reviews.table import MAX_RECORD_BYTES, is_not_blank

MAX_WHOLE_BYTES = 200_000_000
_BYTE_ORDER_MARK = "\ufeff"


def read_lines(
    spark: SparkSession, files: Sequence[File], separator: str | None = None, repair: bool = True
) -> DataFrame:
    """value, file: each line, or each record that ends in `separator`, unless it is blank.

    Replacing bad UTF-8 is slow, so a caller whose parser does that can turn `repair` off.
    """
    paths, encoding, value = paths_of(files), files[0].encoding, F.col("value")
    if files[0].member:
        return _not_blank(scan(spark, files, lambda file, data: _split(file, data, separator)))
    if encoding == "UTF-8":
        # A filter after the repair would make Spark repair each line several times.
        lines = _not_blank(spark.read.text(paths, lineSep=separator))
        value = F.make_valid_utf8(_without_mark(value)) if repair else _without_mark(value)
        return lines.select(value.alias("value"), _file())
    if not encoding.startswith("UTF-16"):
        lines = spark.read.text(paths, lineSep=separator)
        value = F.decode(value.cast("binary"), encoding)
    elif separator:
        lines = read_whole(spark, files)
        return _not_blank(lines.select(F.explode(F.split(value, separator)).alias("value"), "file"))
    else:
        # Only the CSV reader decodes before it splits. U+FFFF is no character, so no text has it.
        options = {"sep": "\uffff", "quote": "", "maxCharsPerColumn": str(MAX_RECORD_BYTES)}
        reader = spark.read.options(multiLine=True, encoding=encoding, **options)
        lines = reader.csv(paths, "value string")
    return _not_blank(lines.select(_without_mark(value).alias("value"), _file()))


def read_whole(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    """value, file: the text of each file. One task holds it all, hence the limit."""
    if files[0].member:
        return scan(spark, files, lambda file, data: [_whole(file, data)])
    for file in files:
        refuse_large(file.name, file.size)
    texts = spark.read.text(paths_of(files), wholetext=True)
    value = _without_mark(F.decode(F.col("value").cast("binary"), files[0].encoding))
    return texts.select(value.alias("value"), _file())


def refuse_large(name: str, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"'{name}' can only be read in one piece, and has over {MAX_WHOLE_BYTES:,} bytes. "
            "Save it in UTF-8 as JSON Lines, with a review on each line."
        )


def _whole(file: File, data: IO[bytes]) -> str:
    text = as_text(file, data).read(MAX_WHOLE_BYTES + 1)
    refuse_large(file.name, len(text))
    return text


def _split(file: File, data: IO[bytes], separator: str | None) -> Iterator[str]:
    text, rest = as_text(file, data), ""
    while chunk := text.read(2**22):
        *records, rest = re.split(separator or "[\r\n]", rest + chunk)
        rest = rest[-2 * MAX_RECORD_BYTES :]  # It is set aside as too large anyway.
        yield from records
    yield rest


def _file() -> Column:
    return file_of_row().alias("file")


def _without_mark(value: Column) -> Column:
    return F.when(value.startswith(_BYTE_ORDER_MARK), F.substring(value, 2, 2**31 - 1)).otherwise(
        value
    )


def _not_blank(lines: DataFrame) -> DataFrame:
    return lines.where(is_not_blank(F.col("value")))
