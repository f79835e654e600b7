"""Warns of titles that are a template, such as "<Airline> customer review"."""

import re
from collections import Counter
from collections.abc import Sequence

from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import Reading
from sdams_spark.spark.threads import side_by_side

_ROWS, _CHARS = 500, 600
_MIN_TITLES, _TEMPLATE_SHARE = 20, 0.8


def warn_of_titles(readings: Sequence[Reading]) -> None:
    found = side_by_side(readings[0].table.rows.sparkSession, title_warnings, readings)
    for reading, warnings in zip(readings, found, strict=True):
        for warning in warnings:
            log.warning("%s: %s", reading.source.path, warning)


def title_warnings(reading: Reading) -> list[str]:
    """From its first rows."""
    if reading.columns.title is None:
        return []
    with explained_read_failures(reading.source.path):
        titles = F.make_valid_utf8(reading.text_parts[0].substr(1, _CHARS))
        rows = reading.table.rows.select(titles).take(_ROWS)
    if not (phrase := template_in([title for (title,) in rows if title])):
        return []
    return [
        f"The titles seem to be a template: nearly all hold {phrase!r}. The names in them "
        "can sway the scores, so leave them out with --no-title."
    ]


def template_in(titles: Sequence[str]) -> str | None:
    """The longest phrase that nearly all the titles share, if there is one."""
    phrases: Counter[str] = Counter()
    for title in titles:
        words = re.findall(r"[^\W\d_]+", title.lower())[:20]
        spans = ((at, at + size) for size in (1, 2, 3, 4) for at in range(len(words) - size + 1))
        phrases.update({" ".join(words[start:end]) for start, end in spans})
    least = max(_TEMPLATE_SHARE * len(titles), _MIN_TITLES)
    return max(sorted(each for each in phrases if phrases[each] >= least), key=len, default=None)
