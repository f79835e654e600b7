"""A sheet's cells as a CSV file or a workbook, and back. The first row is the header."""

import io
import re
import zipfile
from collections.abc import Sequence
from textwrap import shorten

import pyarrow as pa
from xlsxwriter import Workbook as NewWorkbook

from sdams_spark.common.errors import InputError
from sdams_spark.tables.delimited import find_dialect
from sdams_spark.tables.files import File, extension_of, start_of
from sdams_spark.tables.spreadsheets import as_csv, unguarded, write_text
from sdams_spark.tables.workbooks import Workbook
from sdams_spark.themes.coded_rows import LABELS

Grid = list[list[str]]

_WIDTHS = {"text": 80, "themes": 30, "complaints": 30, "id": 20, "theme_list": 70}
_BESIDES_VALUES = {
    "other worksheets": ("xl/workbook.xml", rb"(?s)<sheet .*<sheet "),
    "formulas or links": ("xl/worksheets/", rb"<(f|hyperlink)[ />]"),
    "colours": (
        "xl/styles.xml",
        rb'patternType="solid"|<color rgb="(?!FF000000)|<strike(?! val="(0|f))',
    ),
    "comments, pictures or charts": ("xl/(comments|threadedComments|media|charts)", rb""),
}
"""What writing a workbook anew would lose: the start of a part's name, and a pattern in it."""


def to_bytes(grid: Grid, name: str, themes: Sequence[str]) -> bytes:
    """A workbook shows the `themes` beside the cell that is being filled in."""
    header, *rows = grid
    if extension_of(name) == "csv":
        columns = [
            pa.array([row[at] or None for row in rows], pa.string()) for at in range(len(header))
        ]
        return as_csv(pa.table(columns, header), for_excel=True)
    with NewWorkbook(file := io.BytesIO(), {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet("sample"), book.add_format({"bold": True})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        sheet.add_write_handler(str, write_text)
        sheet.freeze_panes(1, 0)
        choices = {
            "label": {"validate": "list", "source": list(LABELS)},
            "themes": {"validate": "any", "input_message": shorten("; ".join(themes), 255)},
        }
        for at, column in enumerate(header):
            sheet.set_column(at, at, _WIDTHS.get(column, 14), wrapped)
            if column == "label" or (column == "themes" and themes):
                sheet.data_validation(1, at, len(rows), at, choices[column])
        sheet.write_row(0, 0, header, bold)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, [cell or None for cell in row])
    return file.getvalue()


def to_grid(content: bytes, name: str) -> Grid:
    if extension_of(name) == "xlsx":
        book = Workbook(content, name)
        grids = (list(book.rows(sheet)) for sheet in book.sheets)
        return next((grid for grid in grids if grid and "id" in grid[0]), [])
    file = File(name, len(content), start_of(io.BytesIO(content)))
    try:
        content.decode(file.encoding)
    except UnicodeError:
        raise InputError("To extend it, save it as CSV in UTF-8.") from None
    rows = find_dialect(file, lambda cells: "id" in cells).rows(file, io.BytesIO(content), "")
    return [unguarded(pa.array(cells, pa.string())).to_pylist() for cells in rows]


def besides_values(content: bytes) -> list[str]:
    """What a workbook has that `to_grid` does not keep."""
    if not zipfile.is_zipfile(file := io.BytesIO(content)):
        return []
    parts = zipfile.ZipFile(file)
    return [
        what
        for what, (start, pattern) in _BESIDES_VALUES.items()
        if any(re.match(start, n) and re.search(pattern, parts.read(n)) for n in parts.namelist())
    ]
