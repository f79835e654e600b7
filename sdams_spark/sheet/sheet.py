"""The sheet at `--output`. A larger sample extends it, and what is in its cells stays."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from textwrap import shorten
from typing import NamedTuple

import pyarrow as pa
from xlsxwriter import Workbook as NewWorkbook

from sdams_spark.common.errors import InputError
from sdams_spark.settings.job import Settings
from sdams_spark.store.output_files import OutputFiles
from sdams_spark.store.storage import Storage
from sdams_spark.tables.delimited import find_dialect
from sdams_spark.tables.files import File, extension_of, start_of
from sdams_spark.tables.spreadsheets import MAX_CELL_CHARS, as_csv, unguarded, write_text
from sdams_spark.tables.workbooks import Workbook
from sdams_spark.themes.coded_rows import LABELS, NONE, RANDOM

Codebook = Mapping[str, str]
"""Each theme's description, by its name."""
Row = dict[str | int, str]
"""A column that the user added goes by its position."""

_DRAWN = ("drawn", "domain", "id", "sampled_from")
_COLUMNS = ("text", "themes", "complaints", "label", "coder", *_DRAWN, "theme_list")
_NOT_CODING = ("text", "coder", *_DRAWN, "theme_list")
_INSTRUCTIONS = (
    "Work down from the top, skip no row, and stop where you like.",
    f"Under themes, name all that the text speaks of, with ; between them, or write {NONE}.",
    "If you wish, repeat under complaints those that it criticises, and choose a label.",
    "Leave coder blank. If you correct a language model's row, clear its name there.",
)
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


class Review(NamedTuple):
    domain: str
    id: str
    text: str
    masked: str
    sampled_from: int
    """How many different reviews its domain has."""


class Sheet:
    """Make it before the work starts, since it may refuse at once."""

    def __init__(self, settings: Settings, open_storage: Callable[[str], Storage]) -> None:
        self.name, self._settings, self._open = settings.output or "", settings, open_storage
        if extension_of(self.name) not in ("csv", "xlsx") or self.name.endswith((".gz", ".bz2")):
            raise InputError(f"'{self.name}' must end in .csv or .xlsx. Choose another --output.")
        self._header: dict[str | int, str] = {}
        self._themes: list[str] = []
        self.rows: list[Row] = []
        self._saved, self._refusal = self._file(overwrite=True).read(), ""
        try:
            self._file(overwrite=False)
        except InputError as refusal:  # It is not a blank sheet of ours, so it may hold work.
            self._refusal = str(refusal)
            self._load()

    @property
    def reviews(self) -> list[Row]:
        return [row for row in self.rows if row.get("id")]

    def extend(self, drawn: Sequence[Review], count: int) -> None:
        """`drawn` is at least as long as the sheet, whose rows may have been sorted."""
        held = Counter((row.get("domain"), row["id"]) for row in self.reviews)
        if held != Counter((each.domain, each.id) for each in drawn[: held.total()]):
            self._refuse("Its rows are not the first of this input's sample, with this --seed.")
            self._header, self.rows = {}, []
        self._header |= {name: name for name in _COLUMNS}
        for review in drawn[len(self.reviews) : count]:
            text = review.text if self._settings.show_personal_data else review.masked
            size = str(review.sampled_from)
            values = (text[:MAX_CELL_CHARS], RANDOM, review.domain, review.id, size)
            self.rows.append(dict(zip(("text", *_DRAWN), values, strict=True)))

    def list_themes(self, codebooks: Mapping[str, Codebook]) -> None:
        """Add the lines that `theme_list` lacks. Any beyond the last row share its cell."""
        lines = list(_INSTRUCTIONS)
        for domain, codebook in codebooks.items():
            is_shared = all(other == codebook for other in codebooks.values())
            where = "" if is_shared else f" (in {domain})"
            for name, about in codebook.items():
                lines.append(f"{name}{where}: {about}".removesuffix(": "))
        self._themes = list(dict.fromkeys(name for each in codebooks.values() for name in each))
        cells = {at: row["theme_list"] for at, row in enumerate(self.rows) if row.get("theme_list")}
        listed = {line for cell in cells.values() for line in cell.splitlines()}
        missing = (line for line in dict.fromkeys(lines) if line not in listed)
        for at, line in enumerate(missing, max(cells, default=-1) + 1):
            row = self.rows[min(at, len(self.rows) - 1)]
            row["theme_list"] = f"{row.get('theme_list', '')}\n{line}".lstrip("\n")

    def save(self) -> None:
        # A sheet that may hold work is not recorded as our own, so that no later job replaces it.
        is_ours = not self._refusal and all(map(is_blank, self.rows))
        file = self._file(overwrite=True, is_recorded=is_ours)
        cells = [[row.get(key) or None for key in self._header] for row in self.rows]
        content = _to_bytes(list(self._header.values()), cells, self.name, self._themes)
        if file.read() != self._saved:
            raise InputError(f"'{self.name}' was changed meanwhile. Close it, and run this again.")
        file.write(content)
        self._saved = content

    def _load(self) -> None:
        try:
            names, *rows = _to_grid(self._saved, self.name) or [[]]
        except InputError as error:
            self._refuse(str(error))
            return
        if not {"text", "id", "drawn"} <= set(names):
            self._refuse("")
            return
        if lost := _besides_values(self._saved):
            self._refuse(f"Extending it would keep its values, but lose its {' and '.join(lost)}.")
        names += [""] * (max(map(len, rows), default=0) - len(names))
        keys = [n if n in _COLUMNS and n not in names[:at] else at for at, n in enumerate(names)]
        self._header = dict(zip(keys, names, strict=True))
        self.rows = [dict(zip(keys, cells, strict=False)) for cells in rows if any(cells)]

    def _refuse(self, why: str) -> None:
        if not self._settings.overwrite:
            raise InputError(f"{self._refusal} {why}".strip())

    def _file(self, overwrite: bool, is_recorded: bool = True) -> OutputFiles:
        inputs = self._settings.model_copy(update={"coded": ()}).input_paths()
        return OutputFiles.at(self.name, self._open, inputs, overwrite, is_recorded)


def is_blank(row: Row) -> bool:
    """Whether nobody has written in it, in our columns or in their own."""
    return not any(cell.strip() for key, cell in row.items() if key not in _NOT_CODING)


def _to_bytes(header: list[str], rows: list[list], name: str, themes: Sequence[str]) -> bytes:
    """CSV or a workbook, which shows the `themes` beside the cell that is being filled in."""
    if extension_of(name) == "csv":
        columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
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
            sheet.write_row(number, 0, row)
    return file.getvalue()


def _to_grid(content: bytes, name: str) -> list[list[str]]:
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


def _besides_values(content: bytes) -> list[str]:
    """What a workbook has that `_to_grid` does not keep."""
    if not zipfile.is_zipfile(file := io.BytesIO(content)):
        return []
    parts = zipfile.ZipFile(file)
    return [
        what
        for what, (start, pattern) in _BESIDES_VALUES.items()
        if any(re.match(start, n) and re.search(pattern, parts.read(n)) for n in parts.namelist())
    ]
