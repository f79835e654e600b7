"""Applies a domain's themes to clauses, through the compiled kernel. Executors run it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.model.clause_sides import Sides
from sdams_spark.text.keys import review_ids
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import Vocabulary
from sdams_spark.themes.model import OTHER, ThemeList
from sdams_spark.themes.phrases import terms_of
from sdams_spark.themes.tokens import theme_spec

_ROUNDING = 1e-4


class Matches(NamedTuple):
    """An entry for each clause and each of its themes, by clause."""

    clauses: NDArray[np.intp]
    themes: NDArray[np.intp]
    """Places in the list. One past its end is a subject with no theme."""
    sides: NDArray[np.int8]
    strengths: NDArray[np.float64]
    """From 0 to 1."""


class ThemeMatcher:
    def __init__(self, listed: ThemeList) -> None:
        self.listed, self._themes = listed, listed.themes

    @cached_property
    def names(self) -> pa.Array:
        """By the numbers in `Matches`. A subject with no theme is null, or else "Other"."""
        rest = OTHER if self.listed.only_given else None
        names = [t.name if t.is_given or not self.listed.only_given else rest for t in self._themes]
        return pa.array([*names, rest], pa.string())

    @cached_property
    def details(self) -> pa.Array:
        """Likewise, the name of a found theme that is counted as "Other"."""
        only = self.listed.only_given
        names = [theme.name if only and not theme.is_given else None for theme in self._themes]
        return pa.array([*names, None], pa.string())

    def match(self, clauses: pa.Array, rows: NDArray, sides: Sides, reviews: pa.Array) -> Matches:
        """`rows` has each clause's place among the plain `reviews`, and does not fall."""
        count = len(self._themes)
        terms = self._vocabulary.encode(clauses).terms
        sums = (terms @ self._weights).toarray()
        said = self._phrases_in(clauses, terms)
        phrases, ruled_out, is_wish = said[:, :count], said[:, count:-1], said[:, -1]
        margins = sums[:, :count] - [theme.threshold or 0 for theme in self._themes] + _ROUNDING
        holds = margins >= 0
        if (is_old := self._where(threshold=None)).any():
            holds[:, is_old] = _competing(sums[:, :count][:, is_old], rows)
        holds = (holds | phrases) & ~ruled_out

        side = sides.sides
        if self.listed.sides:
            complains = sums[:, -1] - sides.scores >= self.listed.sides.threshold
            side = np.where(complains, -1, np.maximum(side, 0)).astype(np.int8)
        holds &= self._fits(holds, side, sides.scores, is_wish)
        is_taught = self._where(is_taught=True)
        holds[holds[:, is_taught].any(axis=1)] &= is_taught  # The user's themes come first.
        self._obey_marks(holds, margins, rows, reviews)

        for first, later in self._merged:  # Lists of one name give a clause one mention.
            holds[:, later] &= ~holds[:, first]
        is_left_over = (sums[:, count] > 0) & ~holds.any(axis=1)
        is_left_over &= (side != 0) | (not self.listed.only_given)
        found, themes = np.nonzero(np.c_[holds & self._where(shown=True), is_left_over])
        strengths, is_theme = np.zeros(len(found)), themes < count
        places = found[is_theme], themes[is_theme]
        strengths[is_theme] = np.maximum(margins[places], phrases[places])
        has_side = ~np.append(self._where(kind="wish"), False)[themes]
        # A found problem needs a complaint in the clause's own words, not just a bad review.
        is_problem = np.append(self._where(kind="problem") & ~is_taught, False)[themes]
        has_side &= ~is_problem | (sides.own[found] < 0) | bool(self.listed.sides)
        return Matches(found, themes, side[found] * has_side, np.tanh(0.5 + strengths / 3))

    def _fits(self, holds: NDArray, side: NDArray, scores: NDArray, is_wish: NDArray) -> NDArray:
        """Whether each clause is of each theme's kind.

        A neutral one goes the way that it leans, if its subject has both a problem and a merit.
        """
        problem, merit, wish = (self._where(kind=kind) for kind in ("problem", "merit", "wish"))
        is_alone = self._same_words[:, problem | merit].sum(axis=1) == 1
        leans_up, is_neutral = np.where(side, side, scores)[:, None] > 0, side[:, None] == 0
        fits = problem & ~leans_up | merit & leans_up | (problem | merit) & is_alone & is_neutral
        wishes = np.flatnonzero(is_wish)
        fits[wishes] &= ~((holds[wishes] & wish) @ self._same_words)
        return fits | wish & is_wish[:, None] | self._where(kind="subject")

    def _obey_marks(self, holds: NDArray, margins: NDArray, rows: NDArray, texts: pa.Array) -> None:
        """Where a reader said that a review has or lacks a theme, change `holds` to agree."""
        marks = self.listed.marks
        for row, id in enumerate(review_ids(texts).to_pylist() if marks else ()):
            for name, has_it in marks.get(id, {}).items():
                own, themes = slice(*np.searchsorted(rows, [row, row + 1])), self._where(name=name)
                if not has_it:
                    holds[own, themes] = False
                elif holds[own, themes].size and not holds[own, themes].any():
                    likeliest = own.start + margins[own, themes.argmax()].argmax()
                    holds[likeliest, themes.argmax()] = True

    def _where(self, **wanted: object) -> NDArray[np.bool_]:
        ((field, value),) = wanted.items()
        return np.array([getattr(theme, field) == value for theme in self._themes], bool)

    def _phrases_in(self, clauses: pa.Array, terms: sparse.csr_array) -> NDArray[np.bool_]:
        """(clauses, lists of phrases): whether a clause holds all the terms of any."""
        phrases, to_terms, to_lists = self._phrases
        held = (terms @ to_terms).tocsr()
        held.data = held.data >= to_terms.sum(axis=0)[held.indices]
        said = (held.astype(np.float32) @ to_lists > 0).toarray()
        for at, acronym in ((at, each) for at, each in enumerate(phrases) if each.isupper()):
            said[:, to_lists[[at]].indices] |= _has_acronym(clauses, acronym)[:, None]
        return said

    @cached_property
    def _phrase_lists(self) -> list[list[str]]:
        themes = self._themes
        return [*(t.phrases for t in themes), *(t.ruled_out for t in themes), self.listed.wishing]

    @cached_property
    def _phrases(self) -> tuple[list[str], sparse.csr_array, sparse.csr_array]:
        phrases = sorted(set().union(*self._phrase_lists))
        terms = [dict.fromkeys(terms_of(phrase), 1.0) for phrase in phrases]
        lists = [dict.fromkeys(each, 1.0) for each in self._phrase_lists]
        return phrases, _matrix(terms, self._terms), _matrix(lists, phrases)

    @cached_property
    def _terms(self) -> list[str]:
        in_phrases = (terms_of(phrase) for phrases in self._phrase_lists for phrase in phrases)
        return sorted(self.listed.terms.union(*in_phrases))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        terms = Terms.all_of_kind(pa.array(self._terms, pa.string()))
        return Vocabulary(theme_spec(self.listed.version, self.listed.language), terms)

    @cached_property
    def _weights(self) -> sparse.csr_array:
        return _matrix([theme.weights for theme in self.listed.lists], self._terms)

    @cached_property
    def _merged(self) -> list[tuple[int, int]]:
        pairs = combinations(enumerate(self._themes), 2)
        return [(first, later) for (first, a), (later, b) in pairs if a.name == b.name and a.shown]

    @cached_property
    def _same_words(self) -> NDArray[np.bool_]:
        """(themes, themes): a subject's problem, merit and wish have the same weights."""
        lists = [theme.weights for theme in self._themes]
        numbers = np.array(list(map(lists.index, lists)), int)
        return numbers[:, None] == numbers


def _has_acronym(clauses: pa.Array, acronym: str) -> NDArray[np.bool_]:
    """Beside another word in capitals it is the everyday word: "I HATE IT"."""
    shouted = rf"\b\p{{Lu}}{{2,}} {acronym}\b|\b{acronym} \p{{Lu}}{{2,}}\b"
    is_in = pc.match_substring_regex(clauses, rf"\b{acronym}\b")
    return np.asarray(pc.and_not(is_in, pc.match_substring_regex(clauses, shouted)))


def _competing(sums: NDArray, rows: NDArray) -> NDArray[np.bool_]:
    """(clauses, themes), for themes in stores of format 3, which have no threshold of their own.

    A clause's highest sum must reach 0.5 to 0.75, less in a short review, and any other 0.95.
    """
    for_the_best = np.interp(np.bincount(rows)[rows], [2, 6], [0.5, 0.75])[:, None]
    return sums >= np.where(sums >= sums.max(axis=1, keepdims=True), for_the_best, 0.95)


def _matrix(lists: Sequence[Mapping[str, float]], names: Sequence[str]) -> sparse.csr_array:
    """(names, lists)."""
    places = {name: at for at, name in enumerate(names)}
    values = np.array([weight for each in lists for weight in each.values()], np.float32)
    rows = np.array([places[name] for each in lists for name in each], np.int32)
    ends = np.cumsum([0, *map(len, lists)])
    return sparse.csc_array((values, rows, ends), (len(names), len(lists))).tocsr()
