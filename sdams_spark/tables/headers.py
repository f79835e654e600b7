"""Finds the header among a table's first rows, as a person would. Needs no Spark."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from statistics import median

from sdams_spark.settings.inputs import Quoting

Cells = Sequence[str]
NamesTest = Callable[[Cells], bool]
"""Whether a row names the columns that the caller is after."""

MAX_TITLE_ROWS = 30
_MAX_EXTRA_ROWS = 3
_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?:[\r\n]|$)', re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*(?:[AP]M|%)?")
_NO_VALUE = re.compile(r"(?i).{0,3}$|#|(no|not|none|null|missing|unknown|unrated|undated)\b")
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|Open-Ended Response')


def plain_name(name: str) -> str:
    """The form in which names are compared."""
    return re.sub(r"[\W_]", "", name.lower())


def is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell.strip()))


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def split_records(
    lines: Iterable[str], separator: str, quoting: Quoting = "double", strict: bool = False
) -> Iterator[list[str]]:
    """Each record's cells. A blank line is a record with none."""
    csv.field_size_limit(2**31 - 1)
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if quoting == "backslash" else None,
        strict=strict,
    )


def lines_of(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def find_separator(
    text: str, is_wanted: NamesTest, prefer_tab: bool = False, width: int = 0
) -> str:
    """The one that a `sep=` line declares, or else the one that best makes a table of the text.

    `width` is the number of columns, for a text that has no header.
    """
    if declared := _DECLARED_SEPARATOR.match(text):
        return declared[1]

    def fit(separator: str) -> tuple[bool, bool, int]:
        rows = list(islice(split_records(lines_of(text), separator), 2 * MAX_TITLE_ROWS))
        if width:
            return True, True, sum(len(row) == width for row in rows)
        at = find_header(rows, is_wanted)
        header, below = rows[at], [row for row in rows[at + 1 :] if filled(row)]
        is_even = sum(len(row) == len(header) for row in below) >= 0.8 * len(below)
        return is_wanted(header), is_even and len(header) > 1, len(header)

    return max("\t" + _SEPARATORS if prefer_tab else _SEPARATORS, key=fit)


def find_header(rows: Sequence[Cells], is_wanted: NamesTest) -> int:
    """The position of the header: the first row, unless that is a title over a wider table."""
    used = [at for at, row in enumerate(rows) if filled(row) and not _declares_separator(row)]
    if not used:
        return 0
    header, widest = used[0], _width(rows[used[0]])
    for place, at in enumerate(used[1:MAX_TITLE_ROWS], 2):
        row, width = rows[at], _width(rows[at])
        # "Reviews" may be a title. It is the header if the rows under it merely hold commas.
        is_settled = is_wanted(rows[header]) and (
            _width(rows[header]) > 1 or (len(rows[header]) == 1 and at == header + 1)
        )
        if is_wanted(row):
            is_header = width > widest or (
                width == widest
                and not is_wanted(rows[header])
                and ((place == 2 and width == 1) or not filled(rows[at - 1]))
            )
        else:
            below = [_width(rows[each]) for each in used[place:]]
            is_wider = width > widest and widest <= max(2, width / 2)
            is_header = is_wider and not is_settled and median(below or [0]) > widest
        if is_header and not any(map(is_number_or_date, row)):
            header = at
        widest = max(widest, width)
    return header


def count_extra_headers(header: Cells, below: Sequence[Cells]) -> int:
    """How many rows under the header still describe the columns, as survey tools write them."""
    first = below[:_MAX_EXTRA_ROWS]
    marked = [n for n, row in enumerate(first, 1) if any(map(_SURVEY_MARK.fullmatch, row))]
    if marked:
        return marked[-1]
    for count, row in enumerate(first):
        if not _describes_columns(header, row, below[count + 1 :]):
            return count
    return len(first)


def _describes_columns(header: Cells, row: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row has different words over each of the columns of numbers and dates."""
    if len(row) != len(header) or any(map(is_number_or_date, row)):
        return False
    words = {}
    for at, cell in enumerate(row):
        values = [each[at] for each in below if len(each) == len(row) and each[at].strip()]
        numbers = sum(map(is_number_or_date, values))
        if numbers >= max(2, len(values) - _MAX_EXTRA_ROWS, len(values) / 2):
            words[cell.strip()] = plain_name(header[at])
    words = {cell: name for cell, name in words.items() if not _NO_VALUE.match(cell)}
    return len(words) > 1 or any(
        cell.endswith("?") or (name and name in plain_name(cell)) for cell, name in words.items()
    )


def _declares_separator(row: Cells) -> bool:
    return bool(re.fullmatch("sep=.?", "".join(row), re.IGNORECASE))


def _width(row: Cells) -> int:
    """pandas leaves the name of its index blank."""
    return len(row) if len(row) > 1 and filled(row[1:]) == len(row) - 1 else filled(row)
