"""Workbooks as inputs. The executors open them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import IO

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError, listed
from sdams_spark.reviews.files.listing import HEAD_LINES, File
from sdams_spark.reviews.files.packed import scan
from sdams_spark.reviews.formats.grids import Top, find_top, grid_table, spread_cells
from sdams_spark.reviews.table import Table
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.headers import filled, find_header
from sdams_spark.tables.workbooks import Workbook

_HEAD_CELL_CHARS = 1000


def read_workbooks(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    def top_of(file: File, content: IO[bytes]) -> Iterator[str]:
        sheet, rows = _chosen_sheet(Workbook(content.read(), file.name), source, file.name)
        top = find_top(rows, source, file.name)
        yield json.dumps([sheet, top.names, top.rows])

    groups: dict[tuple[str, ...], dict[str, tuple[str, Top]]] = defaultdict(dict)
    for found, name in scan(spark, files, top_of).collect():
        sheet, names, rows = json.loads(found)
        groups[tuple(names)][name] = sheet, Top(names, rows)
    return [_table(spark, [f for f in files if f.name in tops], tops) for tops in groups.values()]


def _table(
    spark: SparkSession, files: Sequence[File], tops: Mapping[str, tuple[str, Top]]
) -> Table:
    def cells(file: File, content: IO[bytes]) -> Iterator[list[str]]:
        sheet, top = tops[file.name]
        return islice(Workbook(content.read(), file.name).rows(sheet), len(top.rows), None)

    _, top = tops[files[0].name]
    top.log_skipped(files[0].name)
    names = top.names
    is_too_wide = F.array_join(F.slice("value", len(names) + 1, 2**14), "") != ""
    rows = spread_cells(scan(spark, files, cells, "array<string>"), names, is_too_wide)
    return grid_table("excel", rows, names, [names] if len(names) > 1 else [])


def _chosen_sheet(book: Workbook, source: Input, where: str) -> tuple[str, list[list[str]]]:
    """The one that --sheet names, or the only visible one that has reviews. With its first rows."""

    def has_text(names: Sequence[str]) -> bool:
        return names_a_text_column(names, source)

    if source.sheet is None:
        wanted = [name for name, is_visible in book.sheets.items() if is_visible]
    else:
        wanted = [n for n in book.sheets if n.strip().lower() == source.sheet.strip().lower()]
        if not wanted:
            raise InputError(f"'{where}' has no sheet {source.sheet!r}, but {listed(book.sheets)}.")
    heads = {
        name: [
            [cell[:_HEAD_CELL_CHARS] for cell in row] for row in islice(book.rows(name), HEAD_LINES)
        ]
        for name in wanted
    }
    used = [name for name in heads if any(map(filled, heads[name]))]
    if not used:
        raise InputError(f"'{where}' is empty in the first {HEAD_LINES} rows of {listed(wanted)}.")
    fitting = [name for name in used if has_text(heads[name][find_header(heads[name], has_text)])]
    first, *others = fitting or used
    if others:
        raise InputError(
            f"'{where}' has several sheets that could hold the reviews: {listed(fitting or used)}. "
            f"Choose one, as in --sheet {first!r}."
        )
    return first, heads[first]
