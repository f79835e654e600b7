"""CSV files and worksheets: rows of cells, with a header somewhere near the top."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log
from sdams_spark.reviews.files.contents import gather, head_frame, scan
from sdams_spark.reviews.table import MALFORMED, Table
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.columns import names_a_text_column
from sdams_spark.tables.delimited import find_dialect
from sdams_spark.tables.files import HEAD_LINES, File
from sdams_spark.tables.headers import BLANKS, Header, filled, find_header, read_header
from sdams_spark.tables.workbooks import Workbook

_CELLS = pa.list_(pa.string())


@dataclass(frozen=True)
class Grid:
    """How one file is read, as its first rows show."""

    format: str
    header: Header
    rows: Callable[[File, IO[bytes]], Iterator[list[str]]]
    head: Sequence[list[str]]
    counts_days_from_1904: bool = False

    def records(self, file: File, content: IO[bytes]) -> Iterator[list[str]]:
        """The rows below the header, less blank ones and any repeat of it, as joined files have."""
        # In a table of one column, a review may equal the header.
        top = (self.header.names, *self.header.rows) if len(self.header.names) > 1 else ()
        skipped = {"", *("".join(row).strip(BLANKS) for row in top)}
        rows = islice(self.rows(file, content), len(self.header.rows), None)
        return (row for row in rows if "".join(row).strip(BLANKS) not in skipped)


def read_delimited(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    return _tables(spark, files, [delimited_grid(file, source) for file in files])


def read_workbooks(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    return _tables(spark, files, gather(spark, files, partial(_sheet_grid, source)))


def delimited_grid(file: File, source: Input) -> Grid:
    has_text = partial(names_a_text_column, options=source)
    dialect = find_dialect(file, has_text, source.quoting, len(source.column_names))
    head = dialect.first_rows(file)
    header = read_header(head, has_text, source, file.name)
    return Grid("tsv" if dialect.separator == "\t" else "csv", header, dialect.rows, head)


def _sheet_grid(source: Input, file: File, content: IO[bytes]) -> Grid:
    """The sheet that --sheet names, or the only visible one that has reviews."""
    book, where = Workbook(content.read(), file.name), f"'{file.name}'"
    has_text = partial(names_a_text_column, options=source)
    if source.sheet is None:
        wanted = [name for name, is_visible in book.sheets.items() if is_visible]
    else:
        wanted = [n for n in book.sheets if n.strip().lower() == source.sheet.strip().lower()]
        if not wanted:
            raise InputError(f"{where} has no sheet {source.sheet!r}, but {listed(book.sheets)}.")
    heads = {name: list(islice(book.rows(name), HEAD_LINES)) for name in wanted}
    used = [name for name in heads if any(map(filled, heads[name]))]
    if not used:
        raise InputError(f"{where} is empty in the first {HEAD_LINES} rows of {listed(wanted)}.")
    fitting = [name for name in used if has_text(heads[name][find_header(heads[name], has_text)])]
    sheet, *others = fitting or used
    if others:
        raise InputError(
            f"{where} has several sheets that could hold the reviews: {listed(fitting or used)}. "
            f"Choose one, as in --sheet {sheet!r}."
        )
    header = read_header(heads[sheet], has_text, source, file.name)
    rows = partial(_sheet_rows, sheet, len(header.names))
    head = [_padded(row, len(header.names)) for row in heads[sheet]]
    return Grid("excel", header, rows, head, book.counts_days_from_1904)


def _sheet_rows(sheet: str, width: int, file: File, content: IO[bytes]) -> Iterator[list[str]]:
    return (_padded(row, width) for row in Workbook(content.read(), file.name).rows(sheet))


def _padded(row: list[str], width: int) -> list[str]:
    return row if filled(row[width:]) else row[:width] + [""] * (width - len(row))


def _tables(spark: SparkSession, files: Sequence[File], grids: Sequence[Grid]) -> list[Table]:
    alike = defaultdict[tuple[object, ...], dict[File, Grid]](dict)
    for file, grid in zip(files, grids, strict=True):
        names = grid.header.names, grid.header.subnames
        alike[grid.format, names, grid.counts_days_from_1904][file] = grid
    return [_table(spark, own) for own in alike.values()]


def _table(spark: SparkSession, grids: dict[File, Grid]) -> Table:
    """Every value is a string. A record with too few or too many cells is malformed."""
    files = list(grids)
    first = grids[files[0]]
    names = first.header.names
    if skipped := [row for row in first.header.rows if filled(row) and tuple(row) != names]:
        starts = listed(", ".join(filter(None, row))[:40] for row in skipped)
        log.info("%s: skipped the rows around the header: %s", files[0].name, starts)
    shipped = {file.name: replace(grid, head=()) for file, grid in grids.items()}
    rows = scan(spark, files, lambda f, c: shipped[f.name].records(f, c), _CELLS)
    heads = (row for grid in grids.values() for row in grid.head[len(grid.header.rows) :])
    columns = [(name, F.nullif(F.get("value", at), F.lit(""))) for at, name in enumerate(names)]
    problem, record = F.when(F.size("value") != len(names), MALFORMED), F.concat_ws(",", "value")
    head = head_frame(spark, heads, _CELLS)
    table = Table.of(first.format, rows, columns, F.col("file"), problem, record, head)
    return replace(
        table, subnames=first.header.subnames, counts_days_from_1904=first.counts_days_from_1904
    )
