"""Small tables that people keep by hand, as CSV files or workbooks. Needs no Spark."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from sdams_spark.common.errors import InputError
from sdams_spark.tables import headers
from sdams_spark.tables.charsets import decode
from sdams_spark.tables.headers import Cells, NamesTest, filled, plain_name
from sdams_spark.tables.spreadsheets import GUARD
from sdams_spark.tables.workbooks import Workbook, is_workbook

MAX_BYTES = 20_000_000

_Numbered = list[tuple[int, Cells]]


def read_small_table(
    path: str, required: Sequence[str], optional: Sequence[str] = (), encoding: str = "UTF-8"
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells under these names; "" for a column that is absent."""

    def is_header(cells: Cells) -> bool:
        return set(map(plain_name, required)) <= set(map(plain_name, cells))

    rows = _rows_of(path, encoding, is_header)
    start = next((at for at, (_, cells) in enumerate(rows) if is_header(cells)), None)
    if start is None:
        first = next((", ".join(map(repr, cells[:20])) for _, cells in rows), "nothing")
        raise InputError(
            f"'{path}' needs a header with the columns {', '.join(required)}. "
            f"It starts with {first}."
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
            found = dict(zip(names, (re.sub(GUARD, r"\1", c).strip() for c in cells), strict=False))
            table.append((line, {name: found.get(plain, "") for plain, name in wanted.items()}))
    return table


def _rows_of(path: str, encoding: str, is_header: NamesTest) -> _Numbered:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"'{path}' cannot be read: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"'{path}' has over {MAX_BYTES:,} bytes. Check that it is the right file.")
    if is_workbook(content):
        return _sheet_rows(Workbook(content, path), path, is_header)
    try:
        text = decode(content, encoding).rstrip("\x1a")
    except UnicodeError as error:
        raise InputError(f"'{path}' is not {encoding} text. Save it as CSV in UTF-8.") from error
    if "\0" in text:
        raise InputError(f"'{path}' is not {encoding} text. Save it as CSV in UTF-8.")
    return _text_rows(text, path, is_header) if text.strip() else []


def _sheet_rows(book: Workbook, path: str, is_header: NamesTest) -> _Numbered:
    sheets: dict[str, _Numbered] = {
        name: [(line, cells) for line, cells in enumerate(book.rows(name), 1) if filled(cells)]
        for name, is_visible in book.sheets.items()
        if is_visible
    }
    fitting = [name for name, rows in sheets.items() if any(is_header(row) for _, row in rows)]
    if len(fitting) > 1:
        listed = ", ".join(map(repr, fitting))
        raise InputError(f"'{path}' has such a table on several sheets: {listed}. Make them one.")
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), [])


def _text_rows(text: str, path: str, is_header: NamesTest) -> _Numbered:
    separator = headers.find_separator(text, is_header)
    records = headers.split_records(headers.lines_of(text), separator, strict=True)
    rows: _Numbered = []
    line = 1
    try:
        for cells in records:
            if filled(cells):
                rows.append((line, cells))
            line += 1 + sum(len(re.findall(r"\r\n?|\n", cell)) for cell in cells)
    except csv.Error as error:
        raise InputError(
            f"Line {line} of '{path}' has a quote that is not closed, or not doubled."
        ) from error
    return rows
