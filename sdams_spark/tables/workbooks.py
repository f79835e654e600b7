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
from sdams_spark.tables.files import File, extension_of

MAX_UNPACKED_BYTES = 500_000_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
EXTENSIONS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
_SETTINGS = "xl/workbook.xml"
_FIRST_PARTS = (b"[Content_Types].xml", b"_rels/", b"xl/", b"docProps/", b"mimetypeapplication/")
_FROM_1904 = rb"""date1904=["'](1|true)|\x22\0\x02\0\x01\0\x0e\0\x02\0"""
"""As .xlsx and .xls say it."""


def is_packed(file: File) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"PK\x05\x06", _OLD_EXCEL))


def is_workbook(file: File) -> bool:
    """By its name, or else by that of its first part."""
    is_evident = file.start.startswith(_OLD_EXCEL) or file.start[30:].startswith(_FIRST_PARTS)
    return is_packed(file) and (is_evident or extension_of(file.name) in EXTENSIONS)


def is_archive(file: File) -> bool:
    return extension_of(file.uri) == "zip" or (is_packed(file) and not is_workbook(file))


def refuse_oversized(archive: zipfile.ZipFile, limit: int, where: str) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > limit:
        raise InputError(
            f"'{where}' unpacks to {size:,} bytes, and the limit is {limit:,}. "
            "Give its reviews as CSV files, which have no limit."
        )


class Workbook:
    """`sheets` says of each worksheet whether it is visible."""

    def __init__(self, content: bytes, where: str) -> None:
        self._where, settings = where, content
        try:
            if not content.startswith(_OLD_EXCEL):
                parts = zipfile.ZipFile(io.BytesIO(content))
                refuse_oversized(parts, MAX_UNPACKED_BYTES, where)
                settings = parts.read(_SETTINGS) if _SETTINGS in parts.namelist() else b""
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
            sheet = self._book.get_sheet_by_name(name)
        except CalamineError as error:
            raise self._unreadable(error) from error
        if sheet.start is None:
            return
        merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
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
