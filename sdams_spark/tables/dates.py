"""Dates as people export them. The order of 01/02/03 is decided once, for a whole column."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import DateOrder
from sdams_spark.tables.labels import are_few
from sdams_spark.text.written_dates import month_names

EXCEL_DAYS = range(30_000, 75_000)
_EARLIEST, _LATEST = date(1970, 1, 2), date(2199, 12, 31)
"""Outside these lie the placeholders for "unknown": the epoch, 1900-01-01, 9999-12-31."""
_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1), date(1899, 12, 30)
_HOUR = r"(?:(?<=\d)t|(?<![\d:]))\d\d?(?::| ?h ?)"
_HOUR_AND_DOT = r"(?:(?<=\d{4} )|(?<=\d{4}, )|(?<=[-/.]\d\d )|(?<=[-/.]\d\d, ))\d\d?\."
"""Only after a year, as 15.04 could be a day and a month."""
_WORDED_TIME = (
    r"(?<!\d)\d\d? ?[時时点시](?: ?\d\d? ?[分분])?(?: ?\d\d? ?[秒초])?"
    r"|(?<= )\d\d? ?(?:h|[ap]m|uhr)\b"
)
_CLOCK = re.compile(
    rf"(?:(?:{_HOUR}|{_HOUR_AND_DOT})\d\d(?:[:.]\d\d(?:[.,]\d+)?)?|{_WORDED_TIME})"
    r"(?:\D{0,16}?[+-]\d\d?(?::?\d\d)?\b)?"
)
_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
"""The year before each era's first, in Japan and Taiwan."""
_ERA_YEAR = re.compile(rf"(?<![a-z])({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)(?= ?[年./-])")
_SHORT_YEAR = re.compile(r"(?<!\d)\d\d(?= ?[年년])|^\d\d(?=\. \d\d?\. \d\d?\.)")
"""A two-digit year, known by the sign for "year" after it, or by the Korean form 26. 3. 1."""
_COMPACT = re.compile(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)(?:t\d{4,6}\S*|(?:\d\d){1,3})?)?(?:\.0)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?")
_PARTS = {
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d{4}|\d\d)",
    "M": r"<(?P<month>\d+)>",
    "m": r"(?P<month>\d\d?)",
    "D": r"(?P<day>\d\d?)",
    ".": r"[^\w<>]+",
    "_": r"(?!\d(?<=\d\d))[^\d<>]{0,7}",  # Room for "th of" or ", de".
    "-": "[-/']",
}
_SHAPES = [
    re.compile(r"\D*" + "".join(_PARTS[part] for part in shape) + r"\D*")
    for shape in ("Y.m.D", "Y_M_D", "D_M_y", "M_D_y", "M_Y", "Y_M", "M-y")
] + [re.compile(f"{_PARTS[a]}[-/]{_PARTS[b]}") for a, b in ("Ym", "mY")]
_THREE_NUMBERS = re.compile(r"\D*(\d\d?)[^\w<>]+(\d\d?)[^\w<>]+(\d{4}|\d\d)\D*")
_ORDERS: dict[DateOrder, tuple[str, ...]] = {
    "day-first": ("day", "month", "year"),
    "month-first": ("month", "day", "year"),
    "year-first": ("year", "month", "day"),
}
DAYS = pa.struct([(order, pa.date32()) for order in _ORDERS])
"""The day that a value names in each order. They differ only for the like of 01/02/26."""


def days_of(values: pa.Array) -> pa.Array:
    """Each value's `DAYS`. Without their times, most values are equal, and are parsed once."""
    alike = pc.replace_substring_regex(values, r"\d\d?:\d\d(:\d\d([.,]\d+)?)?", "00:00")
    encoded = alike.fill_null("").dictionary_encode()
    return pa.array(map(candidates, encoded.dictionary.to_pylist()), DAYS).take(encoded.indices)


@lru_cache(maxsize=2**14)
def candidates(value: str) -> dict[DateOrder, date]:
    """The day that is written, in each order that gives one. Epoch times are in UTC."""
    text = _folded(value).strip(" '")
    if day := _counted(text):
        return dict.fromkeys(_ORDERS, day)
    text = _ERA_YEAR.sub(lambda year: str(_ERAS[year[1]] + int(year[2].replace("元", "1"))), text)
    text = _SHORT_YEAR.sub(lambda year: str(_year(year[0])), _CLOCK.sub(" ", text))
    if re.search(r"(?<!\d)\d{1,3} ?[年년]", text):  # A year of some other calendar.
        return {}
    if any(map(str.isalpha, text := text.replace("<", " "))):  # The names are slow to load.
        pattern, months = _month_names()
        text = pattern.sub(lambda name: f"<{months[name[0]]}>", text)
    text = re.sub(r"<\d+>(?=.*<)", "", text)  # A weekday comes first, and "mar." is also Tuesday.
    for shape in _SHAPES:
        if found := shape.fullmatch(text):
            return dict.fromkeys(_ORDERS, day) if (day := _day(**found.groupdict())) else {}
    if not (found := _THREE_NUMBERS.fullmatch(text)):
        return {}
    parts = {o: dict(zip(names, found.groups(), strict=True)) for o, names in _ORDERS.items()}
    return {order: day for order in _ORDERS if (day := _day(**parts[order]))}


def choose_order(counts: Mapping[str, int], where: str, stated: DateOrder | None) -> DateOrder:
    """The field of `DAYS` for a column. `counts` has a value for each of its different `DAYS`."""
    if not any(map(candidates, counts)):
        found = f"values such as {min(counts)!r}" if counts else "only blanks"
        raise InputError(f"{where} has no dates, but {found}. Choose another with --date-column.")
    order = stated or _evident_order(counts, where)
    if unread := [value for value in counts if order not in candidates(value)]:
        number = f"{sum(counts[value] for value in unread):,}"
        log.warning("%s has %s unreadable dates, such as %r", where, number, max(unread))
    return order


def _evident_order(counts: Mapping[str, int], where: str) -> DateOrder:
    """The one order that fits the ambiguous values. It raises if none does, or several."""
    if not (values := sorted(v for v in counts if len(set(map(candidates(v).get, _ORDERS))) > 1)):
        return "day-first"
    days = {order: [candidates(value).get(order) for value in values] for order in _ORDERS}
    read = Counter({o: sum(counts[v] for v in values if o in candidates(v)) for o in _ORDERS})
    (best, most), *_ = read.most_common()
    total = sum(map(counts.__getitem__, values))
    if not are_few(total - most, total, 0.01):
        ours, other = (
            next(v for v in values if (best in candidates(v)) == each) for each in (1, 0)
        )
        raise InputError(
            f"{where} has dates in several orders, as in {ours!r} and {other!r}. Give "
            f"--date-order {best} to leave the others undated, or export it again."
        )
    years = {order: {day.year for day in days[order] if day} for order in _ORDERS}
    fitting = [order for order in _ORDERS if read[order] == most]
    if "year-first" in fitting[1:]:
        # Both ends could be the year. Reviews have fewer years than days, and recent ones.
        at_start, at_end = len(years["year-first"]), len(years[best])
        if at_start > at_end:
            fitting.remove("year-first")
        elif at_end >= max(5, 3 * at_start) and min(years["year-first"]) > 2012:
            log.info("%s: the year is taken to be first, as in %r", where, values[0])
            return "year-first"
    for at, value in enumerate(values):
        if len({days[order][at] for order in fitting}) > 1:
            cure = " or ".join(f"--date-order {order}" for order in fitting)
            raise InputError(f"{where} does not show the order in {value!r}. Give {cure}.")
    return best


def _folded(text: str) -> str:
    """In lower case, without accents or marks of direction."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("\u0131", "i"))
        kept = "".join(char for char in letters if unicodedata.category(char) not in ("Mn", "Cf"))
        text = unicodedata.normalize("NFC", kept)
    return text.lower()


@cache
def _month_names() -> tuple[re.Pattern[str], dict[str, int]]:
    """Names and abbreviations, but none that is another month in another of our languages."""
    numbers = defaultdict[str, set[int]](set)
    for width in ("wide", "abbreviated"):
        for name, its_months in month_names(width).items():
            numbers[_folded(name)] |= its_months
    numbers |= {"mrz": {3}} | {f"{n:02}{unit}": {n} for n in range(1, 10) for unit in "月월"}
    months = {name: min(found) for name, found in numbers.items() if len(found) == 1}
    names = "|".join(map(re.escape, sorted(months, key=len, reverse=True)))
    edge = r"(?!(?<=\d)\d|(?<=[a-z\u0400-\u06ff])[a-z\u0400-\u06ff])"
    return re.compile(f"{edge}(?:{names}){edge}"), months


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) != 2 else 2000 if int(digits) < 70 else 1900)


def _day(year: str, month: str | None = None, day: str | None = None) -> date | None:
    with suppress(ValueError):
        found = date(_year(year), int(month or 1), int(day or 1))
        return found if _EARLIEST <= found <= _LATEST else None
    return None


def _counted(text: str) -> date | None:
    """20260314, an ISO week, Excel's days, or epoch seconds and finer, whose ranges lie apart."""
    if (compact := _COMPACT.fullmatch(text)) and (day := _day(*compact.groups())):
        return day
    if re.fullmatch(r"\d{4}-?w\d\d(-?\d)?", text):
        with suppress(ValueError):
            return _day(*date.fromisoformat(text.upper()).isoformat().split("-"))
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else 0
    if EXCEL_DAYS.start <= number < EXCEL_DAYS.stop:
        return _EXCEL_EPOCH + timedelta(int(number))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 5e9:
            return _EPOCH + timedelta(number / per_second // 86_400)
    return None
