"""CSV and TSV."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.failures import BAD_QUOTE
from sdams_spark.reviews.files.lines import read_lines
from sdams_spark.reviews.files.listing import File, extension_of, file_of_row, paths_of
from sdams_spark.reviews.files.packed import as_text, scan
from sdams_spark.reviews.formats.grids import Top, find_top, grid_table, spread_cells
from sdams_spark.reviews.table import MAX_RECORD_BYTES, Table, fields_of
from sdams_spark.settings.inputs import Input, Quoting, ReadOptions
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.headers import Cells, find_separator, lines_of, split_records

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
    line_end: str
    names: tuple[str, ...]
    has_top: bool


def read_delimited(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    """Every value is a string. A record with too few or too many fields is malformed."""
    groups: dict[Dialect, dict[File, Top]] = defaultdict(dict)
    for file in files:
        dialect, top = find_dialect(file, source)
        groups[dialect][file] = top
    return [_table(spark, dialect, tops) for dialect, tops in groups.items()]


def find_dialect(file: File, options: ReadOptions) -> tuple[Dialect, Top]:
    prefer_tab = (options.format or extension_of(file.name)) != "csv"
    has_text = partial(names_a_text_column, options=options)
    separator = find_separator(file.head, has_text, prefer_tab, len(options.column_names))
    first = file.lines[0]
    is_unquoted = separator == "\t" and ("\treview_body" in first or _has_stray_quotes(file.lines))
    quoting = options.quoting or ("none" if is_unquoted else "double")
    top = find_top(list(split_records(lines_of(file.head), separator, quoting)), options, file.name)
    line_end = "\r" if "\r" in file.head.strip().partition("\n")[0].rstrip() else "\n"
    return Dialect(separator, quoting, line_end, top.names, bool(top.rows)), top


def _table(spark: SparkSession, dialect: Dialect, tops: dict[File, Top]) -> Table:
    files, names = list(tops), dialect.names
    tops[files[0]].log_skipped(files[0].name)
    # Both readers drop a file's first row. In a single column, that word may also be a review.
    above: list[Cells] = [names] if len(names) > 1 else []
    for top in tops.values():
        above += [row for row in top.rows if len(row) > 1 or "".join(row).strip()][
            len(names) == 1 :
        ]
    format = "tsv" if dialect.separator == "\t" else "csv"
    if files[0].member:
        cells = scan(spark, files, partial(_member_records, dialect), "array<string>")
        rows = spread_cells(cells, names, F.size("value") != len(names))
        return grid_table(format, rows, names, above)
    table = grid_table(format, _records(spark, files, dialect), names, above)
    if dialect.quoting != "double":
        return table
    doubted = table.rows.withColumn("is_doubtful", _may_be_unclosed(dialect))
    return replace(
        table, rows=doubted, settle_doubt=partial(_refuse_unclosed, doubted, files, names)
    )


def _records(spark: SparkSession, files: Sequence[File], dialect: Dialect) -> DataFrame:
    *fields, last = fields_of(dialect.names)
    rows = spark.read.options(
        sep=dialect.separator,
        header=dialect.has_top,
        encoding=files[0].encoding,
        multiLine=True,
        # Left to detect CRLF, Spark would join all the later lines that end in LF alone.
        lineSep=dialect.line_end,
        columnNameOfCorruptRecord="corrupt",
        maxCharsPerColumn=MAX_RECORD_BYTES,
        # The default would join records without a word.
        unescapedQuoteHandling="RAISE_ERROR",
        **_QUOTE_OPTIONS[dialect.quoting],
    ).csv(paths_of(files), ", ".join(f"{field} string" for field in [*fields, last, "corrupt"]))
    return rows.select(
        *fields,
        F.nullif(F.rtrim(last, F.lit("\r")), F.lit("")).alias(last),
        file_of_row().alias("file"),
        F.col("corrupt").isNotNull().alias("is_malformed"),
    )


def _member_records(dialect: Dialect, file: File, data: IO[bytes]) -> Iterator[list[str]]:
    records = split_records(as_text(file, data), dialect.separator, dialect.quoting, strict=True)
    try:
        rows = (row for row in records if len(row) > 1 or "".join(row).strip())
        if dialect.has_top:
            next(rows, None)
        yield from rows
    except csv.Error as error:
        raise InputError(f"'{file.name}' {BAD_QUOTE}") from error


def _has_stray_quotes(lines: Sequence[str]) -> bool:
    """Whether each line is a whole record as it stands, though its quotes do not pair up."""
    if len({line.count("\t") for line in lines}) > 1:
        return False
    try:
        return len(list(split_records(lines, "\t", strict=True))) < len(lines)
    except csv.Error:
        return True


def _last_value(names: Sequence[str]) -> Column:
    return F.coalesce(*reversed(fields_of(names)))


def _may_be_unclosed(dialect: Dialect) -> Column:
    """Spark takes all that follows a file's last, unclosed quote as one value, with no error."""
    value = _last_value(dialect.names)
    runs_on = value.contains(dialect.line_end) & value.rlike(r"[\r\n]\s*\S") & ~value.contains('"')
    return runs_on & (value.contains(dialect.separator) | F.lit(len(dialect.names) == 1))


def _refuse_unclosed(rows: DataFrame, files: Sequence[File], names: Sequence[str]) -> None:
    lines = read_lines(rows.sparkSession, files, repair=False)
    quotes = F.octet_length("value") - F.octet_length(F.replace("value", F.lit('"')))
    odd = lines.groupBy("file").agg(F.sum(quotes).alias("quotes")).where(F.col("quotes") % 2 == 1)
    if not (odd_files := [row.file for row in odd.collect()]):
        return
    doubted = rows.where(F.col("file").isin(odd_files) & F.col("is_doubtful"))
    for file, start in doubted.select("file", _last_value(names).substr(1, 40)).tail(1):
        raise InputError(
            f"'{file}' has a quote that is never closed, perhaps at {start!r}. "
            "Close it, or use --quoting none if quotes are plain text in this file."
        )
