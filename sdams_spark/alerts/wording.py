"""Names an incident in its reviews' own words, and chooses what to quote."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from textwrap import shorten

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.rises import Rise
from sdams_spark.alerts.signs import phrases_in
from sdams_spark.alerts.window import Signs
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.text.languages import load_language

_QUOTES, _QUOTE_CHARS, _READABLE_CHARS = 3, 200, 60
_NEARLY_ALWAYS = 0.8


@dataclass(frozen=True)
class Wording:
    """Some of an incident's reviews, read again, since only numbers came from the executors."""

    models: RunModels
    domain: str
    texts: pa.Array
    signs: Signs

    def names(self, rises: Sequence[Rise]) -> dict[str, Rise]:
        """In their order, with no word twice. "Log" gives way to "log in", if it is mostly that.

        One that names no subject, such as "since today", comes last unless it is the commonest.
        """
        spelt = [(name, rise) for rise in rises if (name := self._name(rise))]
        most = max(
            (len(rise.reviews) for _, rise in spelt if rise.ratio >= rises[0].ratio / 2), default=0
        )
        spelt.sort(
            key=lambda each: self._empty >= set(each[0].split()) and len(each[1].reviews) < most
        )
        chosen, said = {}, set[str]()
        for name, rise in spelt:
            longer = (
                (other, its)
                for other, its in spelt
                if its.kind == rise.kind == "phrase"
                and name in other.split()
                and name != other
                and len(its.reviews) >= _NEARLY_ALWAYS * len(rise.reviews)
            )
            name, rise = next(longer, (name, rise))
            if not said & (words := {word[:4] for word in name.lower().split()}):
                chosen[name] = rise
                said |= words
        return chosen

    def quotes(self, rises: Sequence[Rise]) -> list[str]:
        """From different reviews, for each rise in turn: the passages with most of the signs."""
        clauses, holders = self._read.clauses, [self._clauses_with(rise) for rise in rises]
        rows, sides, starts, ends = (clauses[n].to_numpy() for n in ("row", "side", "start", "end"))
        signs = np.bincount(np.concatenate(holders), minlength=len(rows))
        merit = np.minimum(signs, 3) + 2 * np.minimum((ends - starts) / _READABLE_CHARS, 1) - sides
        quotes: dict[int, str] = {}
        for own in holders[:_QUOTES] * _QUOTES:
            for clause in own[np.argsort(-merit[own], kind="stable")]:
                if len(quotes) < _QUOTES and rows[clause] not in quotes:
                    quotes[rows[clause]] = self._passage(clause)
                    break
        return list(dict.fromkeys(quotes.values()))

    def _name(self, rise: Rise) -> str | None:
        if rise.kind == "theme":
            return self.signs.themes[rise.column - 1]
        spellings = Counter(spelling for _, spelling in self._uses(rise))
        return spellings.most_common(1)[0][0] if spellings else None

    def _clauses_with(self, rise: Rise) -> NDArray[np.intp]:
        read = self._read
        if rise.kind == "share":
            return np.flatnonzero(read.clauses["side"].to_numpy() < 0)
        if rise.kind == "theme":
            is_it = (pc.field("theme") == self._name(rise)) & (pc.field("side") < 0)
            return read.mentions.filter(is_it)["clause"].to_numpy()
        return np.unique(np.array([clause for clause, _ in self._uses(rise)], np.intp))

    def _uses(self, rise: Rise) -> list[tuple[int, str]]:
        place = rise.column - self.signs.first_phrase
        return self._phrases[self.signs.phrases[place]] if place >= 0 else []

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

    @cached_property
    def _empty(self) -> set[str]:
        languages = map(load_language, self.models.languages(self.domain))
        lists = ((*e.themes.get("empty", ()), *e.function_words, *e.negators) for e in languages)
        return set(chain(*lists))

    @cached_property
    def _read(self) -> Read:
        return read_reviews(self.models, self.domain, self.texts)

    @cached_property
    def _phrases(self) -> dict[int, list[tuple[int, str]]]:
        """Each phrase's uses: the clause, and how it is spelt there."""
        uses = defaultdict(list)
        for clauses, phrases in phrases_in(self._read, self.models, self.domain):
            for id, clause, spelling in zip(phrases.ids, clauses, phrases.spellings(), strict=True):
                uses[id].append((clause, spelling))
        return uses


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
