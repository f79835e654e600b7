"""Finds the dates in running text, in any of our languages."""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.languages import LANGUAGES

_LOCALES = (*LANGUAGES, "en_GB", "de_AT", "es_MX", "es_PE", "ar_SY", "ar_MA", "ar_DZ")
_SHORT_IN_ENGLISH = "jan feb mar apr jun jul aug sep sept oct nov dec"
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:19|20)\d\d"
_GAP = r"(?:\.?,? (?:de |of )?|[-/])"
_TIME = r"(?:(?:,? (?:at |um )?|T)\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?"
_IN_DIGITS = (
    rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:{_YEAR}|\d\d\b)"
    rf"|(?:{_YEAR}[年년] ?)?\d\d?[月월](?: ?\d\d?[日일])?"
)


@cache
def month_names(width: str) -> dict[str, set[int]]:
    """The months that each "wide" or "abbreviated" name means in some language."""
    from babel.dates import get_month_names  # A light install has no Babel, and learns nothing.

    months: dict[str, set[int]] = {}
    for locale in _LOCALES:
        for context in ("format", "stand-alone"):
            for number, name in get_month_names(width, context, locale).items():  # type: ignore[arg-type]
                months.setdefault(name.lower().rstrip("."), set()).add(number)
    return months


def date_pattern(month: str, month_with_year: str) -> str:
    """An RE2 pattern for a date and its time, given patterns for the name of its month."""
    with_year = rf"(?:\b{_DAY}{_GAP})?(?:{month_with_year}){_GAP}(?:{_DAY}{_GAP})?{_YEAR}\b"
    without = rf"\b{_DAY} (?:de |of )?(?:{month})|(?:{month})\.? {_DAY}\b"
    weekday = r"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?,? )?"
    return rf"(?i:{weekday}(?:{with_year}|\b(?:{_IN_DIGITS})|{without}){_TIME})"


def replace_dates(texts: pa.Array, replacement: str = " ") -> pa.Array:
    """Each text with this in place of each date. A month or a year alone is no date."""
    return pc.replace_substring_regex(texts, _any_date(), replacement)


@cache
def _any_date() -> str:
    def any_of(names: list[str]) -> str:
        words = sorted(filter(str.isalpha, names), key=len, reverse=True)
        # RE2 knows the edge of a word only beside an ASCII letter.
        return "|".join(
            r"\b" * word[0].isascii() + word + r"\b" * word[-1].isascii() for word in words
        )

    # Many abbreviations are English words, such as "out" and "set", so they need a year.
    plain = [*month_names("wide"), *_SHORT_IN_ENGLISH.split()]
    return date_pattern(any_of(plain), any_of([*plain, *month_names("abbreviated")]))
