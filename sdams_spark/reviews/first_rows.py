"""Warnings that an input's first rows give: another language, or a title that is a template."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import Reading
from sdams_spark.spark.threads import side_by_side
from sdams_spark.text.languages import LANGUAGES, Language, detect_language, load_language

_ROWS, _CHARS = 500, 600
_MIN_FOREIGN_SHARE, _LONG_BYTES = 0.05, 80
_MIN_TITLES, _TEMPLATE_SHARE = 20, 0.8

LanguageOf = Callable[[str], str | None]
"""A domain's language, or None if it has none yet."""


def warn_of_first_rows(readings: Sequence[Reading], language_of: LanguageOf) -> None:
    """Log what `first_row_warnings` finds in each reading."""
    spark = readings[0].table.rows.sparkSession
    found = side_by_side(spark, lambda each: first_row_warnings(each, language_of), readings)
    for reading, warnings in zip(readings, found, strict=True):
        for warning in warnings:
            log.warning("%s: %s", reading.source.path, warning)


def first_row_warnings(reading: Reading, language_of: LanguageOf) -> list[str]:
    text, title = (F.substring(each, 1, _CHARS) for each in (reading.text, reading.title))
    with explained_read_failures(reading.source.path):
        rows = reading.table.rows.select(reading.domain, text, title).take(_ROWS)
    texts = defaultdict(list)
    for domain, text, _ in rows:
        if domain and text:
            texts[domain].append(text)
    warnings = [other_language(own, domain, language_of(domain)) for domain, own in texts.items()]
    if phrase := template_in([title for _, _, title in rows if title]):
        warnings.append(
            f"The titles seem to be a template: nearly all hold {phrase!r}. The names in them "
            "can sway the scores, so leave them out with --no-title."
        )
    return [warning for warning in warnings if warning]


def other_language(texts: Sequence[str], domain: str, expected: str | None) -> str | None:
    if expected is None:
        return None
    own = load_language(expected)
    found = Counter(detect_language([text]) for text in texts)
    others = [(count, code) for code, count in found.items() if code not in (None, expected)]
    if (code := detect_language(texts)) not in (None, expected):
        amount = "The text is"
    elif others and max(others)[0] >= _MIN_FOREIGN_SHARE * len(texts):
        count, code = max(others)
        amount = f"At least {count} of the first {len(texts)} texts are"
    elif code is None and _lack_function_words(texts, own):
        return (
            f"The text does not seem to be in {own.name}, as the domain {domain!r} is. "
            f"Check the text column, and --language, which is one of {', '.join(LANGUAGES)}."
        )
    else:
        return None
    return (
        f"{amount} in {load_language(code).name}, but the domain {domain!r} is in {own.name}. "
        f"Train such text as a domain with --language {code}."
    )


def _lack_function_words(texts: Sequence[str], language: Language) -> bool:
    edge = r"\b" if language.spaced else ""
    usual = re.compile(f"{edge}(?:{'|'.join(map(re.escape, language.function_words))}){edge}")
    long = [text.lower() for text in texts if len(text.encode()) >= _LONG_BYTES]
    return sum(not usual.search(text) for text in long) > max(len(long) / 2, 5)


def template_in(titles: Sequence[str]) -> str | None:
    """The longest phrase that nearly all the titles share, if there is one."""
    phrases: Counter[str] = Counter()
    for title in titles:
        words = re.findall(r"[^\W\d_]+", title.lower())[:20]
        spans = ((at, at + size) for size in (1, 2, 3, 4) for at in range(len(words) - size + 1))
        phrases.update({" ".join(words[start:end]) for start, end in spans})
    least = max(_TEMPLATE_SHARE * len(titles), _MIN_TITLES)
    return max(sorted(each for each in phrases if phrases[each] >= least), key=len, default=None)
