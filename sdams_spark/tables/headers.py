"""Finds the header among a table's first rows, as a person would."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions

Cells = Sequence[str]
NamesTest = Callable[[Cells], bool]
"""Whether a row names the columns that the caller is after."""

SUBNAME = " > "
MAX_TITLE_ROWS = 30
_MAX_EXTRA_ROWS = 3
BLANKS = " \t\r\n\v\f\xa0\ufeff\x1a"
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*(?:[AP]M|%)?")
_NO_VALUE = re.compile(r"(?i).{0,3}$|#|(no|not|none|null|missing|unknown|unrated|undated)\b")
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|Open-Ended Response')


@dataclass(frozen=True)
class Header:
    """The rows before the first record, and the names that they give to the columns."""

    names: tuple[str, ...]
    rows: tuple[Cells, ...] = ()
    subnames: tuple[str, ...] = ()
    """From a survey's second header row, each as "Question > Comments"."""


def plain_name(name: str) -> str:
    """The form in which names are compared."""
    return re.sub(r"[\W_]", "", name.lower())


def is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell.strip()))


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip(BLANKS)) for cell in cells)


def read_header(
    rows: Sequence[Cells], is_wanted: NamesTest, options: ReadOptions, where: str
) -> Header:
    if options.column_names and options.header_row is None:
        return Header(options.column_names)
    if options.header_row is None:
        at = find_header(rows, is_wanted)
    elif not any(map(filled, rows[(at := options.header_row - 1) : at + 1])):
        raise InputError(f"Row {options.header_row} of '{where}' is blank. Check --header-row.")
    header, extra = rows[at], _count_extra_headers(rows[at], rows[at + 1 :])
    questions = accumulate(header, lambda before, name: name or before, initial="")
    pairs = zip(list(questions)[1:], rows[at + 1] if extra else (), strict=False)
    subnames = tuple(
        q + SUBNAME + s if plain_name(s) not in ("", plain_name(q)) else "" for q, s in pairs
    )
    return Header(options.column_names or tuple(header), tuple(rows[: at + 1 + extra]), subnames)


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
        if is_header and not any(map(is_number_or_date, row)) and not _has_survey_mark(row):
            header = at
        widest = max(widest, width)
    return header


def _count_extra_headers(header: Cells, below: Sequence[Cells]) -> int:
    """How many rows under the header still describe the columns, as survey tools write them."""
    first = below[:_MAX_EXTRA_ROWS]
    marked = [n for n, row in enumerate(first, 1) if _has_survey_mark(row)]
    if marked:
        return marked[-1]
    for count, row in enumerate(first):
        if not _describes_columns(header, row, below[count + 1 :]):
            return count
    return len(first)


def _describes_columns(header: Cells, row: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row names the columns of numbers and dates, or those that have no name.

    A review may have words there too: "Lovely stay,free,today".
    """
    if len(row) != len(header) or not filled(row) or any(map(is_number_or_date, row)):
        return False
    over_numbers = {}
    for at, cell in enumerate(row):
        values = [each[at] for each in below if len(each) == len(row) and each[at].strip()]
        least = max(2, len(values) - _MAX_EXTRA_ROWS, len(values) / 2)
        if sum(map(is_number_or_date, values)) >= least:
            over_numbers[cell.strip()] = plain_name(header[at])
    fills_a_gap = any(cell and not name for cell, name in zip(row, header, strict=True))
    if fills_a_gap and not row[0] and "" in over_numbers:
        return True
    words = {cell: name for cell, name in over_numbers.items() if not _NO_VALUE.match(cell)}
    if any(cell.endswith("?") or plain_name(cell) == name for cell, name in words.items()):
        return True
    is_code = re.compile(r"[a-z]{1,3}\d+").fullmatch
    return sum(bool(is_code(n) or (n and n in plain_name(c))) for c, n in words.items()) > 1


def _has_survey_mark(row: Cells) -> bool:
    is_surveymonkeys = "Response" in row and not row[0] and not any(map(is_number_or_date, row))
    return is_surveymonkeys or any(map(_SURVEY_MARK.fullmatch, row))


def _declares_separator(row: Cells) -> bool:
    return bool(re.fullmatch("sep=.?", "".join(row), re.IGNORECASE))


def _width(row: Cells) -> int:
    """The number of filled cells. A blank first one counts, as pandas writes its index so."""
    return len(row) if len(row) > 1 and filled(row[1:]) == len(row) - 1 else filled(row)
