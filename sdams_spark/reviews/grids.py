"""What CSV files and worksheets share: rows of cells, with a header somewhere near the top."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.columns import names_a_text_column
from sdams_spark.reviews.headers import Cells, count_extra_headers, filled, find_header
from sdams_spark.reviews.table import MALFORMED, Table, fields_of, is_not_blank
from sdams_spark.settings.inputs import ReadOptions


@dataclass(frozen=True)
class Top:
    """The names of the columns, and the rows that come before the first record."""

    names: tuple[str, ...]
    rows: tuple[Cells, ...]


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
    is_row = reduce(or_, (F.coalesce(is_not_blank(F.col(f)), F.lit(False)) for f in fields))
    if tops := [kept for cells in above if (kept := list(filter(None, cells[: len(fields)])))]:
        # The first cell rules out nearly every row, without a copy of the record being made.
        is_top = F.coalesce(*fields).isin(list({cells[0] for cells in tops}))
        is_row &= ~(is_top & record.isin(list({",".join(cells) for cells in tops})))
    columns = [(name, F.col(field)) for name, field in zip(names, fields, strict=True)]
    problem = F.when(F.col("is_malformed"), MALFORMED)
    return Table.of(format, rows.where(is_row), columns, F.col("file"), problem, record)
