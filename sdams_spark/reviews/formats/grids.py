"""What CSV files and worksheets share: rows of cells, with a header somewhere near the top."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.reviews.table import MALFORMED, Table, fields_of, is_not_blank
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.headers import Cells, count_extra_headers, filled, find_header

_LINE_END = ",\r"


@dataclass(frozen=True)
class Top:
    """The names of the columns, and the rows that come before the first record."""

    names: tuple[str, ...]
    rows: tuple[Cells, ...]

    def log_skipped(self, where: str) -> None:
        others = (row for row in self.rows if filled(row) and tuple(row) != tuple(self.names))
        if skipped := [", ".join(filter(None, row))[:40] for row in others]:
            log.info("%s: skipped the rows around the header: %s", where, listed(skipped))


def find_top(rows: Sequence[Cells], options: ReadOptions, where: str) -> Top:
    if options.column_names and options.header_row is None:
        return Top(options.column_names, ())
    if options.header_row is None:
        at = find_header(rows, lambda names: names_a_text_column(names, options))
    elif not any(map(filled, rows[(at := options.header_row - 1) : at + 1])):
        raise InputError(f"Row {options.header_row} of '{where}' is blank. Check --header-row.")
    end = at + 1 + count_extra_headers(rows[at], rows[at + 1 :])
    return Top(options.column_names or tuple(rows[at]), tuple(rows[:end]))


def spread_cells(rows: DataFrame, names: Sequence[str], is_malformed: Column) -> DataFrame:
    """From an array of cells in `value` to the columns that `grid_table` takes."""
    fields = (
        F.nullif(F.get("value", index), F.lit("")).alias(field)
        for index, field in enumerate(fields_of(names))
    )
    return rows.select(*fields, "file", is_malformed.alias("is_malformed"))


def grid_table(
    format: str, rows: DataFrame, names: Sequence[str], above: Collection[Cells]
) -> Table:
    """`rows` has the fields, file and is_malformed. Blank rows go, and so do those like `above`.

    Spark cannot skip a file's first rows. Matching them also drops the repeats in joined files.
    """
    fields = fields_of(names)
    record = F.concat_ws(",", *fields)
    # The first cell decides for nearly every row, without a copy of the record being made.
    first = F.coalesce(*fields)
    is_row = is_not_blank(first) | is_not_blank(F.concat_ws("", *fields))
    if tops := [kept for cells in above if (kept := list(filter(None, cells[: len(fields)])))]:
        is_row &= ~(
            _is_among(first, (top[0] for top in tops)) & _is_among(record, map(",".join, tops))
        )
    columns = [(name, F.col(field)) for name, field in zip(names, fields, strict=True)]
    problem = F.when(F.col("is_malformed"), MALFORMED)
    return Table.of(format, rows.where(is_row), columns, F.col("file"), problem, record)


def _is_among(value: Column, texts: Iterable[str]) -> Column:
    return F.rtrim(value, F.lit(_LINE_END)).isin(list({text.rstrip(_LINE_END) for text in texts}))
