"""Names an incident in its reviews' own words, and chooses what to quote."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from textwrap import shorten

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_day_names, get_month_names
from numpy.typing import NDArray

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.features import PHRASE_BYTES, Features, phrases_in
from sdams_spark.alerts.incidents import Rise
from sdams_spark.privacy.masking import is_personal, mask, mask_term
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.term import GLUE
from sdams_spark.text.written_dates import replace_dates

_QUOTES, _QUOTE_CHARS, _READABLE_CHARS = 3, 200, 60
_NEARLY_ALWAYS = 0.8
_DATE = "\0"
_STAMP = re.compile(r"\n[^\n.!?]{0,40}\0\.?$|[^\n.!?,]{0,30}: ?\0|(?:\b\w\w )?\0", re.MULTILINE)
"""A date with what leads up to it: a short line, a label and a colon, or a word such as "on"."""


def for_naming(texts: pa.Array, language: str) -> pa.Array:
    """The texts without what is never a subject: personal details, dates and date stamps.

    Months, weekdays and years go too, since they rise just because their time has come.
    """
    names = (get("wide", locale=language).values() for get in (get_month_names, get_day_names))
    calendar = rf"(?i)\b(?:{'|'.join(map(re.escape, chain(*names)))}|20[0-4]\d)\b"
    marked = replace_dates(mask(texts, language, blank=True), _DATE).to_pylist()
    return pa.array([_STAMP.sub(", ", re.sub(calendar, _DATE, each)) for each in marked])


def distinct_names(rises: Sequence[Rise]) -> list[Rise]:
    """In their order, with no word twice. "Log" gives way to "log in", if it is mostly that.

    A vague one, such as "since today", comes last unless it is the commonest.
    """
    named = [each for each in rises if each.name]
    most = max((len(e.reviews) for e in named if e.ratio >= rises[0].ratio / 2), default=0)
    named.sort(key=lambda each: each.is_vague and len(each.reviews) < most)
    chosen, said = [], set[str]()
    for rise in named:
        longer = (
            other
            for other in named
            if other.kind == rise.kind == "phrase"
            and rise.name in other.name.split()
            and rise.name != other.name
            and len(other.reviews) >= _NEARLY_ALWAYS * len(rise.reviews)
        )
        rise = next(longer, rise)
        if not said & (words := {word[:4] for word in rise.name.lower().split()}):
            chosen.append(rise)
            said |= words
    return chosen


class Passages:
    """Some of a period's reviews, read again, since only numbers came from the executors."""

    def __init__(self, models: RunModels, domain: str, features: Features, texts: pa.Array) -> None:
        self._codes, self._features = list(models.languages(domain)), features
        self._read = read_reviews(models, domain, texts)
        self._phrases = defaultdict[int, list[tuple[int, str]]](list)
        """Each phrase's uses: the clause, and how it is spelt there."""
        for clauses, ids, terms, places in phrases_in(self._read, models, domain):
            spellings = pc.replace_substring(terms.spellings, GLUE, " ").take(places).to_pylist()
            for id, clause, spelling in zip(ids, clauses, spellings, strict=True):
                self._phrases[id].append((clause, spelling))

    def named(self, rises: Sequence[Rise], read_for_each: int) -> list[Rise]:
        """The rises with their names. A phrase is dropped if most of these texts lack it."""
        codes, vague = self._codes, set[str]()
        for each in map(load_language, codes):
            vague.update(each.themes.get("empty", ()), each.function_words, each.negators)
        named = [each for each in rises if each.kind == "share"]
        for rise in rises:
            if rise.kind == "theme":
                name = mask_term(self._features.themes[rise.column - 1], codes[0])
                named.append(replace(rise, name=name))
            elif 2 * len(uses := self._uses(rise)) > min(len(rise.reviews), read_for_each):
                name = Counter(spelling for _, spelling in uses).most_common(1)[0][0]
                if not is_personal([name], codes[0]):
                    is_vague = vague >= set(name.split())
                    named.append(replace(rise, name=name, is_vague=is_vague))
        return sorted(named, key=lambda each: each.p_value)

    def quotes(self, rises: Sequence[Rise]) -> list[str]:
        """From different reviews, for each rise in turn: the passages with most of the rises."""
        clauses, holders = self._read.clauses, [self._clauses_with(rise) for rise in rises]
        rows, sides, starts, ends = (clauses[n].to_numpy() for n in ("row", "side", "start", "end"))
        hits = np.bincount(np.concatenate(holders), minlength=len(rows))
        merit = np.minimum(hits, 3) + 2 * np.minimum((ends - starts) / _READABLE_CHARS, 1) - sides
        quotes: dict[int, str] = {}
        for own in holders * _QUOTES:
            ordered = own[np.argsort(-merit[own], kind="stable")]
            fresh = (at for at in ordered if rows[at] not in quotes and starts[at] < PHRASE_BYTES)
            if len(quotes) < _QUOTES and (clause := next(fresh, None)) is not None:
                quotes[rows[clause]] = self._passage(clause)
        return list(dict.fromkeys(quotes.values()))

    def _clauses_with(self, rise: Rise) -> NDArray[np.intp]:
        read = self._read
        if rise.kind == "share":
            return np.flatnonzero(read.clauses["side"].to_numpy() < 0)
        if rise.kind == "theme":
            is_it = pc.field("theme") == self._features.themes[rise.column - 1]
            return read.mentions.filter(is_it & (pc.field("side") < 0))["clause"].to_numpy()
        return np.unique(np.array([clause for clause, _ in self._uses(rise)], np.intp))

    def _uses(self, rise: Rise) -> list[tuple[int, str]]:
        place = rise.column - self._features.first_phrase
        return self._phrases[self._features.phrases[place]] if place >= 0 else []

    def _passage(self, clause: int) -> str:
        """The clause, or all of the writer's own words if they are few."""
        clauses = self._read.clauses
        own = clauses.filter(pc.field("row") == clauses["row"][clause])
        text = self._read.texts[own["row"][0].as_py()].as_py().encode()
        passage = text[own["start"][0].as_py() : own["end"][-1].as_py()].decode()
        if len(passage) > _QUOTE_CHARS:
            passage = clauses["text"][clause].as_py()
        cut = shorten(passage, _QUOTE_CHARS, placeholder="…")
        return cut if len(cut) > 1 else f"{passage[:_QUOTE_CHARS]}…"  # A script with no spaces.


def sentence(alert: Alert, when: str, subjects: list[str], are_all: bool, share: float) -> str:
    """`are_all` says whether every review that is counted has one of the subjects."""
    what = {
        "share": "The positive share fell",
        "theme": f"Complaints about “{alert.subject}” rose",
        "phrase": f"More reviews say {_listed(subjects, 'or', *['the like'] * (not are_all))}",
    }[alert.kind]
    reviews = "negative reviews" if alert.kind == "share" else "reviews"
    expected = f"{alert.expected:.1f}" if alert.expected < 10 else f"{alert.expected:,.0f}"
    parts = [
        ", ".join(filter(None, (alert.domain, alert.group, when))),
        f"{what}: {alert.reviews:,} {reviews} ({share:.1%}), against {expected} expected",
    ]
    if alert.where:
        parts.append(f"Concentrated in {', '.join(f'{n} ({c:,})' for n, c in alert.where.items())}")
    if alert.related:
        parts.append(f"Also rising in them: {_listed(alert.related, 'and')}")
    return ". ".join(parts) + "."


def _listed(names: Sequence[str], joiner: str, *more: str) -> str:
    *first, last = [*(f"“{name}”" for name in names), *more] or [""]
    return f"{', '.join(first)} {joiner} {last}" if first else last
