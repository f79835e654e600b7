"""Excel and OpenDocument workbooks, as rows of strings. Needs no Spark."""

import io
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sdams_spark.common.errors import InputError

MAX_UNPACKED_BYTES = 500_000_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def is_packed(start: bytes) -> bool:
    """Whether a file starts as a zip archive or a workbook does."""
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06", _OLD_EXCEL))


def starts_as_workbook(start: bytes) -> bool:
    """By the name of the first part, for a file whose own name does not tell."""
    parts = (
        b"[Content_Types].xml",
        b"_rels/",
        b"xl/",
        b"docProps/",
        b"mimetypeapplication/vnd.oasis",
    )
    return start.startswith(_OLD_EXCEL) or start[30:].startswith(parts)


def is_workbook(content: bytes) -> bool:
    if content.startswith(_OLD_EXCEL):
        return True
    file = io.BytesIO(content)
    return zipfile.is_zipfile(file) and not _PARTS.isdisjoint(zipfile.ZipFile(file).namelist())


def refuse_oversized(archive: zipfile.ZipFile, limit: int, where: str) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > limit:
        raise InputError(
            f"'{where}' unpacks to {size:,} bytes, and the limit is {limit:,}. "
            "Give its reviews as CSV files, which have no limit."
        )


class Workbook:
    """`sheets` says of each worksheet whether it is visible."""

    def __init__(self, content: bytes, where: str) -> None:
        self._where = where
        try:
            if not content.startswith(_OLD_EXCEL):
                refuse_oversized(zipfile.ZipFile(io.BytesIO(content)), MAX_UNPACKED_BYTES, where)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except (CalamineError, zipfile.BadZipFile) as error:
            raise self._unreadable(error) from error
        self.sheets = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def rows(self, name: str) -> Iterator[list[str]]:
        """From the sheet's row 1, and from its first column that is in use."""
        try:
            sheet = self._book.get_sheet_by_name(name)
        except CalamineError as error:
            raise self._unreadable(error) from error
        if sheet.start is not None:
            for row in sheet.iter_rows():
                yield [_as_text(cell) for cell in row[-sheet.width :]]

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
