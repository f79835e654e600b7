"""CSV and TSV."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files import file_of_row, literal, read_lines
from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, Table, is_not_blank
from sdams_spark.settings.inputs import Quoting, ReadOptions

_SEPARATORS = ",;\t|"
_QUOTE_OPTIONS = {
    "double": {"quote": '"', "escape": '"'},
    "backslash": {"quote": '"', "escape": "\\"},
    "none": {"quote": ""},
}


@dataclass(frozen=True)
class Dialect:
    """What a file's first lines say about it. Files that agree on this are read together."""

    separator: str
    quoting: Quoting
    names: tuple[str, ...]
    line_end: str


def find_dialect(head: Sequence[str], format: str, options: ReadOptions) -> Dialect:
    """The separator is the one that splits the first line into the most fields."""
    line_end = "\r" if "\r" in head[0].rstrip() else "\n"
    head = [line for line in re.split("[\r\n]", "\n".join(head)) if line.strip()]
    separators = "\t" + _SEPARATORS if format == "tsv" else _SEPARATORS
    separator = max(separators, key=lambda each: len(_fields(head[0], each)))
    header = _fields(head[0], separator)
    is_unquoted = separator == "\t" and ("review_body" in header or _has_stray_quotes(head))
    quoting = options.quoting or ("none" if is_unquoted else "double")
    return Dialect(separator, quoting, options.column_names or header, line_end)


def read_delimited(
    spark: SparkSession, files: Sequence[str], dialect: Dialect, options: ReadOptions
) -> Table:
    """Every value is a string. A record with too few or too many fields is malformed."""
    fields = [f"c{index}" for index in range(len(dialect.names))]
    rows = spark.read.options(
        sep=dialect.separator,
        header=not options.column_names,
        encoding=options.encoding,
        multiLine=True,
        # Left to detect CRLF, Spark would join all the later lines that end in LF alone.
        lineSep=dialect.line_end,
        columnNameOfCorruptRecord="corrupt",
        maxCharsPerColumn=MAX_RECORD_BYTES,
        # The default would join records without a word.
        unescapedQuoteHandling="RAISE_ERROR",
        **_QUOTE_OPTIONS[dialect.quoting],
    ).csv([literal(file) for file in files], ", ".join(f"{f} string" for f in [*fields, "corrupt"]))
    rows = rows.withColumn(fields[-1], F.nullif(F.rtrim(fields[-1], F.lit("\r")), F.lit("")))
    record = F.concat_ws(dialect.separator, *fields)
    # Files that were joined repeat the header. In a single column, that word may be a review.
    is_header = (record == dialect.separator.join(filter(None, dialect.names))) & (len(fields) > 1)
    is_row = is_not_blank(F.concat_ws("", *fields)) & ~is_header
    table = Table.of(
        "tsv" if dialect.separator == "\t" else "csv",
        rows.where(is_row),
        [(name, F.col(field)) for name, field in zip(dialect.names, fields, strict=True)],
        file_of_row(),
        F.when(F.col("corrupt").isNotNull(), MALFORMED),
        record,
    )
    if dialect.quoting == "double":
        _refuse_unclosed_quote(table, read_lines(spark, files, options.encoding))
    return table


def _fields(line: str, separator: str) -> tuple[str, ...]:
    return tuple(next(csv.reader([line], delimiter=separator)))


def _has_stray_quotes(head: Sequence[str]) -> bool:
    """Whether each line is a whole record as it stands, though its quotes do not pair up."""
    if len({line.count("\t") for line in head}) > 1:
        return False
    try:
        return len(list(csv.reader(head, delimiter="\t", strict=True))) < len(head)
    except csv.Error:
        return True


def _refuse_unclosed_quote(table: Table, lines: DataFrame) -> None:
    """Spark takes all that follows a file's last, unclosed quote as one value, with no error."""
    quotes = F.octet_length("value") - F.octet_length(F.replace("value", F.lit('"')))
    odd = lines.groupBy("file").agg(F.sum(quotes).alias("quotes")).where(F.col("quotes") % 2 == 1)
    if not (odd_files := [row.file for row in odd.collect()]):
        return
    last_value = F.coalesce(*(f"c{index}" for index in reversed(range(len(table.names)))))
    runs_on = (
        F.col("file").isin(odd_files) & last_value.rlike(r"[\r\n]\s*\S") & ~last_value.contains('"')
    )
    for file, start in table.rows.where(runs_on).select("file", last_value.substr(1, 40)).take(1):
        raise InputError(
            f"'{file}' has a quote that is never closed, perhaps at {start!r}. "
            "Close it, or use --quoting none if quotes are plain text in this file."
        )
