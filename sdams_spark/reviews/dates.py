"""Dates as people export them. Day or month first is decided once, for a whole column."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import DateOrder
from sdams_spark.tables.labels import are_few

_EARLIEST, _LATEST = date(1970, 1, 2), date(2199, 12, 31)
"""Outside these lie the placeholders for "unknown": the epoch, 1900-01-01, 9999-12-31."""
_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1), date(1899, 12, 30)
_MAX_CHARS = 100
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mars marzo marco maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?(?:\s*[+-]\d\d?(?::?\d\d)?\b)?"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:t\d{4,6}\S*|\d{6}|\.0)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?")


class Candidates(NamedTuple):
    """The day that a value names in each order. They differ only for the like of 01/02/2026."""

    day_first: date | None = None
    month_first: date | None = None


@dataclass(frozen=True)
class Dates:
    """`day` is null for the values that are blank or unreadable."""

    day: Column
    unreadable: int
    blank: int


def read_dates(frame: DataFrame, column: Column, where: str, order: DateOrder | None) -> Dates:
    """Look through the column once, and return how to read it. `where` names it in messages."""
    written = F.make_valid_utf8(F.substring(F.trim(column.cast("string")), 1, _MAX_CHARS))
    parse = F.udf(
        lambda value: candidates(value), "day_first date, month_first date", useArrow=False
    )
    value, day_first, month_first = map(F.col, ("value", "both.day_first", "both.month_first"))
    kinds = {
        "blank": F.coalesce(value, F.lit("")) == "",
        "unreadable": day_first.isNull() & month_first.isNull() & (value != ""),
        "day_first": day_first.isNotNull() & month_first.isNull(),
        "month_first": day_first.isNull() & month_first.isNotNull(),
        "either": day_first != month_first,
    }
    (seen,) = (
        frame.select(written.alias("value"), parse(written).alias("both"))
        .agg(
            F.count("*").alias("rows"),
            *(F.count_if(test).alias(kind) for kind, test in kinds.items()),
            *(F.min(F.when(test, value)).alias(f"a_{kind}") for kind, test in kinds.items()),
        )
        .collect()
    )
    if seen.rows and seen.blank + seen.unreadable == seen.rows:
        found = f"values such as {seen.a_unreadable!r}" if seen.unreadable else "only blanks"
        raise InputError(f"{where} has no dates, but {found}. Choose another with --date-column.")
    chosen = (order or _decide(seen, where)).replace("-", "_")
    other = "month_first" if chosen == "day_first" else "day_first"
    if unreadable := seen.unreadable + seen[other]:
        example = seen[f"a_{other}"] or seen.a_unreadable
        log.warning("%s has %s unreadable dates, such as %r", where, f"{unreadable:,}", example)
    return Dates(parse(written)[chosen], unreadable, seen.blank)


def _decide(seen: Row, where: str) -> DateOrder:
    fewer, more = sorted((seen.day_first, seen.month_first))
    cure = "Give --date-order day-first or --date-order month-first"
    if not are_few(fewer, fewer + more, 0.01):
        raise InputError(
            f"{where} has the day first in {seen.a_day_first!r}, and the month first in "
            f"{seen.a_month_first!r}. {cure} to leave the others undated, or export it again."
        )
    if seen.either and not more:
        raise InputError(
            f"{where} could have the day or the month first, as in {seen.a_either!r}. {cure}."
        )
    return "day-first" if seen.day_first >= seen.month_first else "month-first"


@lru_cache(maxsize=2**14)
def candidates(value: str | None) -> Candidates:
    """The day as it is written, whatever the time and zone. Epoch times are in UTC."""
    text = unicodedata.normalize("NFKD", value or "").lower().strip(" '")
    text = "".join(char for char in text if not unicodedata.combining(char))
    if compact := _COMPACT.fullmatch(text):
        return _certain(_day(*compact.groups()))
    if _NUMBER.fullmatch(text) and (day := _counted(float(text.replace(",", ".")))):
        return _certain(day)
    text = _TIME.sub(" ", text)
    numbers = re.findall(r"\d+", text)
    # The last one, as a weekday comes first: "mar." is also Tuesday.
    months = [month for word in re.findall("[a-z]{3,}", text) if (month := _month(word))][-1:]
    match months, numbers:
        case [month], [year] if len(year) == 4:
            return _certain(_day(year, month, "1"))
        case [month], [year, day_of_month] if len(year) == 4:
            return _certain(_day(year, month, day_of_month))
        case [month], [day_of_month, year]:
            return _certain(_day(year, month, day_of_month))
        case [], [year, number, day_of_month] if len(year) == 4:
            return _certain(_day(year, number, day_of_month))
        case [], [first, second, year]:
            return Candidates(_day(year, second, first), _day(year, first, second))
        case [], [_, _] if re.fullmatch(r"\d+[-/]\d+", text):
            year, number = sorted(numbers, key=len, reverse=True)
            return _certain(_day(year, number, "1") if len(year) == 4 else None)
    return Candidates()


def _certain(day: date | None) -> Candidates:
    return Candidates(day, day)


def _month(word: str) -> str | None:
    """The number of the one month whose name starts so."""
    found = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {word}" in f" {names}"]
    return str(found[0]) if len(found) == 1 else None


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) != 2 else 2000 if int(year) < 70 else 1900
    try:
        found = date(century + int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if _EARLIEST <= found <= _LATEST else None


def _counted(number: float) -> date | None:
    """Excel's days, or the epoch's seconds, milliseconds and finer. Their ranges lie apart."""
    if 30_000 <= number < 75_000:
        return _EXCEL_EPOCH + timedelta(int(number))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 5e9:
            return _EPOCH + timedelta(number / per_second // 86_400)
    return None
