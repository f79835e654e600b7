"""Excel and OpenDocument workbooks, as rows of strings."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sdams_spark.common.errors import InputError
from sdams_spark.tables.files import OLD_EXCEL, refuse_oversized

MAX_UNPACKED_BYTES = 500_000_000
_SETTINGS = "xl/workbook.xml"
_FROM_1904 = rb"""date1904=["'](1|true)|\x22\0\x02\0\x01\0\x0e\0\x02\0"""
"""As .xlsx and .xls say it."""


class Workbook:
    """`sheets` says of each worksheet whether it is visible."""

    def __init__(self, content: bytes, where: str) -> None:
        self._where, self._knows_merges, settings = where, True, content
        try:
            if not content.startswith(OLD_EXCEL):
                parts = zipfile.ZipFile(io.BytesIO(content))
                refuse_oversized(parts, MAX_UNPACKED_BYTES, where)
                settings = parts.read(_SETTINGS) if _SETTINGS in parts.namelist() else b""
                self._knows_merges = "content.xml" not in parts.namelist()  # Not in OpenDocument.
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except (CalamineError, zipfile.BadZipFile) as error:
            raise self._unreadable(error) from error
        self.counts_days_from_1904 = bool(re.search(_FROM_1904, settings))
        self.sheets = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def rows(self, name: str) -> Iterator[list[str]]:
        """From the sheet's row 1, and from its first column that is in use.

        A cell that is merged down holds its value in each of its rows that has anything else.
        """
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._knows_merges)
        except CalamineError as error:
            raise self._unreadable(error) from error
        if sheet.start is None:
            return
        merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if self._knows_merges else ():
            if 0 <= left - sheet.start[1] < sheet.width:
                merged[top].append((left - sheet.start[1], bottom))
        carried: list[tuple[int, int, str]] = []
        for number, row in enumerate(sheet.iter_rows()):
            cells = [_as_text(cell) for cell in row[-sheet.width :]]
            carried = [each for each in carried if each[1] >= number]
            for at, _, value in carried if any(cells) else ():
                cells[at] = value
            carried += [(at, bottom, cells[at]) for at, bottom in merged.get(number, ())]
            yield cells

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(
            f"'{self._where}' cannot be read as a workbook ({error}). "
            "Save it again, without a password."
        )


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
