"""Small tables that people keep by hand, as CSV files or workbooks, zipped or not."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from sdams_spark.common.errors import InputError, listed
from sdams_spark.tables.delimited import find_dialect
from sdams_spark.tables.files import (
    WORKBOOK_EXTENSIONS,
    File,
    local_path,
    members_of,
    split_at_archive,
    start_of,
)
from sdams_spark.tables.headers import Cells, NamesTest, filled, plain_name
from sdams_spark.tables.spreadsheets import unguarded
from sdams_spark.tables.workbooks import Workbook

MAX_BYTES = 20_000_000


def read_small_table(
    path: str, required: Sequence[str], optional: Sequence[str] = (), encoding: str = "UTF-8"
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells under these names; "" for a column that is absent."""

    def is_header(cells: Cells) -> bool:
        return set(map(plain_name, required)) <= set(map(plain_name, cells))

    rows = [(line, cells) for line, cells in _rows_of(path, encoding, is_header) if filled(cells)]
    start = next((at for at, (_, cells) in enumerate(rows) if is_header(cells)), None)
    if start is None:
        raise InputError(
            f"'{path}' needs a header with the columns {', '.join(required)}. "
            f"It starts with {listed(rows[0][1]) if rows else 'nothing'}."
        )
    names = [plain_name(cell) for cell in rows[start][1]]
    wanted = {plain_name(name): name for name in (*required, *optional)}
    if repeated := [name for plain, name in wanted.items() if names.count(plain) > 1]:
        raise InputError(f"'{path}' has several columns {repeated[0]!r}. Keep one of them.")
    table = []
    for line, cells in rows[start + 1 :]:
        if filled(cells[len(names) :]):
            raise InputError(
                f"Line {line} of '{path}' has more cells than the header. "
                "Put a value that holds the separator in double quotes."
            )
        if not is_header(cells):
            values = unguarded(pa.array(cells, pa.string())).to_pylist()
            found = dict(zip(names, map(str.strip, values), strict=False))
            table.append((line, {name: found.get(plain, "") for plain, name in wanted.items()}))
    return table


def _rows_of(path: str, encoding: str, is_header: NamesTest) -> Iterator[tuple[int, Cells]]:
    """Each row's line number and cells."""
    outer, member = split_at_archive(path)
    file = File(f"file:{Path(outer).expanduser().absolute()}", 0, b"", encoding)
    if not local_path(file.uri):
        raise InputError(f"'{path}' cannot be read: there is no such file.")
    with file.open() as stream:
        file = replace(file, start=start_of(stream))
        if file.is_archive:
            file, *others = members_of(file, stream, member, ("csv", "tsv", *WORKBOOK_EXTENSIONS))
            if others:
                raise InputError(f"'{path}' holds several tables. Make them one.")
    with file.open() as stream:
        if len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"'{path}' has over {MAX_BYTES:,} bytes. Is it the right file?")

    if file.is_workbook:
        book = Workbook(content, path)
        sheets = [list(book.rows(name)) for name, is_visible in book.sheets.items() if is_visible]
        first, *rest = [rows for rows in sheets if any(map(is_header, rows))] or sheets[:1]
        if rest:
            raise InputError(f"'{path}' has such a table on several sheets. Make them one.")
        yield from enumerate(first, 1)
        return
    if re.search("[\0\ufffd]", file.as_text(io.BytesIO(content)).read()):
        raise InputError(f"'{path}' is not {file.encoding} text. Save it as CSV in UTF-8.")
    line = 1
    for cells in find_dialect(file, is_header).rows(file, io.BytesIO(content), "Correct it."):
        yield line, cells
        line += 1 + sum(cell.count("\n") for cell in cells)
