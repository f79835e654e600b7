"""Reviews that a person or a language model coded by theme, and how a table's cells say so."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher

from pydantic import BaseModel

from sdams_spark.common.errors import InputError, listed
from sdams_spark.common.progress import log

MAX_ROWS, MAX_NAME_CHARS, _MAX_THEMES = 100_000, 80, 500
NONE, RANDOM, MARK = "none", "random", "mark"
LABELS = {"positive": 1, "negative": -1, "neutral": 0}
COLUMNS = (
    "themes",
    "complaints",
    "label",
    "drawn",
    "not_themes",
    "coder",
    "domain",
    "id",
    "sampled_from",
)
_YES, _NO = {"1", "1.0", "x", "y", "yes", "true"}, {"0", "0.0", "n", "no", "false"}
_MISSPELT = 0.85
"""How alike two names are, by difflib's ratio, when one is taken for a slip of the other."""

Cells = Mapping[str, str]


class CodedRow(BaseModel):
    """This is a stored format: new fields need defaults."""

    id: str
    """Its review's, by `review_ids`. The text may be masked, and then has another."""
    text: str
    domain: str = ""
    themes: list[str] | None = None
    """None if the row says nothing of themes."""
    complaints: list[str] | None = None
    not_themes: list[str] = []
    label: int | None = None
    drawn: str = ""
    coder: str = ""
    sampled_from: int = 0
    """How many different reviews the random rows were drawn from."""
    file: str = ""
    line: int = 0
    is_stored: bool = False
    """Whether the store has held its review. It is then erased with it."""

    @property
    def where(self) -> str:
        return f"Line {self.line} of '{self.file}'"

    @property
    def is_mark(self) -> bool:
        return self.drawn == MARK

    @property
    def names(self) -> list[str]:
        return [*(self.themes or ()), *self.not_themes]


def plain_name(name: str) -> str:
    """Names that differ only in case or spacing are the same."""
    return "".join(name.casefold().split())


def with_themes_column(rows: Sequence[Cells], file: str, known: Collection[str]) -> list[Cells]:
    """For a table with a 0/1 column for each theme, the rows with those names under `themes`."""
    values = {name: {row[name].lower() for row in rows} for name in (rows[0] if rows else ())}
    is_flag = {
        n: v & _YES and v <= {*_YES, *_NO, ""} for n, v in values.items() if n not in COLUMNS
    }
    columns = [name for name in is_flag if is_flag[name]]
    named = [name for name in is_flag if plain_name(name) in map(plain_name, known)]
    for name in (name for name in named if not values[name] <= {*_YES, *_NO, ""}):
        odd = min(values[name] - {*_YES, *_NO, ""})
        line = next(row["line"] for row in rows if row[name].lower() == odd)
        raise InputError(f"Line {line} of '{file}' has {odd!r} under {name!r}. Write 1 or 0.")
    if not (columns := named or columns):
        return list(rows)
    log.info("%s: the columns %s are read as themes", file, listed(columns))
    filled = [at for at, row in enumerate(rows) if any(row[name] for name in columns)]
    has_zeros = any(values[name] & _NO for name in columns)
    # Where only ticks are written, a row without any is coded if a later one has some.
    coded = set(filled) if has_zeros else set(range(filled[-1] + 1 if filled else 0))
    ticked = ([name for name in columns if row[name].lower() in _YES] for row in rows)
    return [
        {**row, "themes": (";".join(names) or NONE) if at in coded else ""}
        for at, (row, names) in enumerate(zip(rows, ticked, strict=True))
    ]


def coded_rows(table: Sequence[Cells], file: str) -> list[CodedRow]:
    """The rows that say anything. Each has `text`, `id`, `line`, and any of `COLUMNS`."""
    # A coder who uses the column leaves it blank where nothing is criticised.
    has_complaints = {row.get("coder", "") for row in table if row.get("complaints")}
    rows = [_row(cells, file, cells.get("coder", "") in has_complaints) for cells in table]
    if not (rows := [row for row in rows if row.themes is not None or row.label is not None]):
        raise InputError(
            f"No row of '{file}' is coded. Write each row's themes under 'themes', with ; between "
            f"them, or '{NONE}'; or give a column of 1 and 0 for each theme."
        )
    return rows


def with_known_names(
    rows: Sequence[CodedRow], known: Iterable[str], found: Iterable[str] = ()
) -> None:
    """Give each name one spelling, and refuse a slip for a `known` name or a commoner one."""
    spellings = {plain_name(name): name for name in (*found, *known)}
    sure, uses = set(spellings), Counter(plain_name(name) for row in rows for name in row.names)
    first_written = {plain_name(name): name for row in reversed(rows) for name in row.names}
    if len(uses) > _MAX_THEMES:
        raise InputError(
            f"'{rows[0].file}' names {len(uses):,} themes, and may name {_MAX_THEMES}. Put ; "
            "between a row's themes."
        )
    for row in rows:
        for name in (name for name in row.names if plain_name(name) not in spellings):
            own = plain_name(name)
            far_commoner = (other for other in uses if uses[other] >= 5 * uses[own])
            if slips := [other for other in {*sure, *far_commoner} if _is_slip(own, other)]:
                meant = spellings.get(min(slips)) or first_written[min(slips)]
                raise InputError(
                    f"{row.where} has the theme {name!r}. Did you mean {meant!r}? Correct it, or "
                    "list it in the file of --themes if it is a theme of its own."
                )
            spellings[own] = name
        for names in (row.themes, row.complaints, row.not_themes):
            if names:
                names[:] = dict.fromkeys(spellings[plain_name(name)] for name in names)


def warn_of_conflicts(rows: Sequence[CodedRow]) -> None:
    """Of rows that code one review in two ways. Coders do differ, so this is no error."""
    first: dict[tuple[str, str, str], CodedRow] = {}
    conflicts = []
    for row in rows:
        other = first.setdefault((row.domain, row.id, row.coder), row)
        if {row.label, other.label} == {1, -1} or _denies(row, other) or _denies(other, row):
            conflicts.append((row, other))
    for row, other in conflicts[:3]:
        log.warning(
            "%s conflicts with line %s of '%s', which has the same review. %s (%s in all)",
            *(row.where, other.line, other.file),
            "The last mark holds." if row.is_mark or other.is_mark else "Both are used.",
            f"{len(conflicts):,}",
        )


def merged(kept: Sequence[CodedRow], given: Sequence[CodedRow]) -> list[CodedRow]:
    """A store's rows with new ones, which replace those that code the same review.

    A file that is given again also replaces its earlier rows whose reviews were never stored.
    Nothing else could erase those.
    """
    files, recoded = {row.file for row in given}, set(map(_subject, given))
    others = (row for row in kept if row.is_stored or row.file not in files)
    return [*(row for row in others if _subject(row) not in recoded), *given]


def in_force(rows: Sequence[CodedRow]) -> list[CodedRow]:
    """Without a language model's rows for the reviews that a person has coded."""
    by_people = {row.id for row in rows if not row.coder and not row.is_mark}
    return [row for row in rows if not row.coder or row.id not in by_people]


def _denies(row: CodedRow, other: CodedRow) -> bool:
    """Whether the row says that the review lacks a theme that the other gives it."""
    lacking = set(other.themes or ()) - set(row.themes or ())
    return row.themes is not None and bool(
        lacking & set(row.not_themes) if row.is_mark else lacking
    )


def _subject(row: CodedRow) -> tuple:
    """The key by which a new row replaces an old one: its review, and its kind of coding."""
    return row.domain, row.id, frozenset(row.names) if row.is_mark else bool(row.coder)


def _is_slip(name: str, other: str) -> bool:
    differ_in_numbers = re.findall(r"\d+", name) != re.findall(r"\d+", other)
    is_transposed = sorted(name) == sorted(other)
    ratio = SequenceMatcher(None, name, other).ratio() + 0.1 * is_transposed
    return not differ_in_numbers and abs(len(name) - len(other)) <= 2 and ratio >= _MISSPELT


def _row(cells: Cells, file: str, has_complaints: bool) -> CodedRow:
    where = f"Line {cells['line']} of '{file}'"

    def one_of(column: str, allowed: Collection[str]) -> str:
        if (value := cells.get(column, "").lower()) and value not in allowed:
            raise InputError(
                f"{where} has {cells[column]!r} under {column!r}. Write {' or '.join(allowed)}, "
                "or leave it blank."
            )
        return value

    def names(column: str) -> list[str]:
        found = [" ".join(name.split()) for name in re.split("[;\uff1b\n]", cells.get(column, ""))]
        found = list(filter(None, found))
        if NONE in map(str.lower, found) and len(found) > 1:
            raise InputError(f"{where} has both '{NONE}' and a theme under {column!r}. Keep one.")
        if any(len(name) > MAX_NAME_CHARS for name in found):
            raise InputError(
                f"{where} has a name of over {MAX_NAME_CHARS} characters in {column!r}."
            )
        return [name for name in found if name.lower() != NONE]

    themes, complaints, not_themes = map(names, ("themes", "complaints", "not_themes"))
    if both := set(map(plain_name, themes)).intersection(map(plain_name, not_themes)):
        raise InputError(f"{where} has {min(both)!r} under both 'themes' and 'not_themes'.")
    themes += [name for name in complaints if plain_name(name) not in map(plain_name, themes)]
    drawn = one_of("drawn", (RANDOM, MARK)) or (MARK if not_themes and not themes else "")
    is_coded = bool(cells.get("themes") or themes or not_themes)
    size = cells.get("sampled_from", "").removesuffix(".0")
    return CodedRow(
        id=cells["id"],
        text=cells["text"],
        domain=cells.get("domain", ""),
        themes=themes if is_coded else None,
        complaints=complaints if has_complaints and is_coded and drawn != MARK else None,
        not_themes=not_themes,
        label=LABELS.get(one_of("label", LABELS)),
        drawn=drawn,
        coder=cells.get("coder", ""),
        sampled_from=int(size) if size.isdecimal() else 0,
        file=file,
        line=int(cells["line"]),
    )
