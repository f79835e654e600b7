"""The parser of CSV and TSV, wherever such a file lies and whatever it holds."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO, Any

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import Quoting
from sdams_spark.tables.files import File, extension_of
from sdams_spark.tables.headers import MAX_TITLE_ROWS, NamesTest, filled, find_header

MAX_VALUE_CHARS = 10_000_000
QUOTING_CURE = (
    'Use --quoting backslash if it writes \\", or --quoting none if quotes are plain text.'
)
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?:[\r\n]|$)', re.IGNORECASE)
_ESCAPE = "\uffff"  # It is no character, so no text has it.


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoting: Quoting = "double"
    newline: str = "\n"
    """Where lines end, as for `open`. Unless the header ends in one, a carriage return is text."""

    def first_rows(self, file: File) -> list[list[str]]:
        return list(self.rows(file, io.BytesIO(file.start), strict=False))

    def rows(
        self, file: File, content: IO[bytes], cure: str = QUOTING_CURE, strict: bool = True
    ) -> Iterator[list[str]]:
        """Each record's cells. A blank line is a record with none."""
        records, ended = self.split(file.as_text(content, self.newline), strict), 0
        try:
            for cells in records:
                ended = records.line_num
                yield cells
        except csv.Error as error:
            cause = "a quote that is never closed, or one that is not doubled inside a quoted value"
            if "field limit" in str(error):
                cause = f"a value of over {MAX_VALUE_CHARS:,} characters, or {cause}"
            raise InputError(f"Line {ended + 1} of '{file.name}' has {cause}. {cure}") from error

    def split(self, lines: Iterable[str], strict: bool) -> Any:
        csv.field_size_limit(MAX_VALUE_CHARS)
        return csv.reader(
            map(self._mended, lines),
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar=_ESCAPE,
            strict=strict,
        )

    @cached_property
    def _padding(self) -> re.Pattern[str]:
        """Spaces after a closing quote: after an odd number of quotes that do not start a value."""
        separator = re.escape(self.separator)
        return re.compile(rf'("(?<![{separator}"{_ESCAPE}]")(?<!^")(?:"")*) +(?={separator}|\r?$)')

    def _mended(self, line: str) -> str:
        """The line as `csv` can parse it: with our escapes, and no padding after a quote."""
        if self.quoting == "backslash":  # Before any other character, it is text.
            line = re.sub(r'\\(["\\])', _ESCAPE + r"\1", line)
        if "\r" in line.rstrip("\r\n"):
            line = re.sub(r"\r(?![\r\n]*$)", _ESCAPE + "\r", line.removesuffix("\n")) + "\n"
        return self._padding.sub(r"\1", line) if self.quoting != "none" and '" ' in line else line


def find_dialect(
    file: File, is_wanted: NamesTest, quoting: Quoting | None = None, width: int = 0
) -> Dialect:
    """The separator is what a `sep=` line says, or else what best makes a table of the head.

    `width` is the number of columns, for a file that has no header.
    """
    newline = "" if "\r" in file.head.strip().partition("\n")[0].rstrip() else "\n"

    def fit(separator: str) -> tuple[bool, bool, int]:
        records = Dialect(separator).split(io.StringIO(file.head, ""), strict=False)
        rows = list(islice(records, 2 * MAX_TITLE_ROWS)) or [[]]
        if width:
            return True, True, sum(len(row) == width for row in rows)
        at = find_header(rows, is_wanted)
        header, below = rows[at], [row for row in rows[at + 1 :] if filled(row)]
        is_even = sum(len(row) == len(header) for row in below) >= 0.8 * len(below)
        return is_wanted(header), is_even and len(header) > 1, len(header)

    declared = _DECLARED_SEPARATOR.match(file.head)
    likely = ",;\t|" if extension_of(file.name) == "csv" else "\t,;|"
    separator = declared[1] if declared else max(likely, key=fit)
    is_unquoted = separator == "\t" and _has_stray_quotes(file.lines)
    return Dialect(separator, quoting or ("none" if is_unquoted else "double"), newline)


def _has_stray_quotes(lines: list[str]) -> bool:
    """Whether it is Amazon's dump, or each line is a whole record though quotes do not pair up."""
    if lines and "\treview_body" in lines[0]:
        return True
    lines = lines[:-1] if len(lines) > 20 else lines  # The last may be cut short.
    if len({line.count("\t") for line in lines}) > 1:
        return False
    try:
        return len(list(Dialect("\t").split(lines, strict=True))) < len(lines)
    except csv.Error:
        return True
