"""A domain's themes: for each a name and a list of weighted words, and how they match clauses."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from sdams_spark.model.clause_sides import by_length
from sdams_spark.text.terms import composition as role
from sdams_spark.text.terms.specs import PHRASES, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import Terms

if TYPE_CHECKING:
    from scipy import sparse

    from sdams_spark.text.terms.vocabulary import Documents, Vocabulary

ALWAYS_ENOUGH = 0.75
_ENOUGH = {2: 0.5, 6: ALWAYS_ENOUGH}
"""The sum of weights at which a clause's best theme holds, in a review of so many clauses."""
_ENOUGH_FOR_ANOTHER = 0.95
OR = " / "
"""It joins the two names of a theme that no one phrase covers."""


class Detail(BaseModel):
    """A specific complaint (side -1) or praise (1): clauses with a term of each of its lists."""

    name: str
    side: int
    terms: list[list[str]]


class Theme(BaseModel):
    """This is the stored format: new fields need defaults."""

    name: str
    words: list[str]
    """What defines it from run to run, as a user would write them. `-word` rules a word out."""
    shown: bool = True
    is_given: bool = False
    """Whether it is from the user's file."""
    weights: dict[str, float] = {}
    """Its words, and those that it has grown to. A phrase's weight adds to those of its words."""
    details: list[Detail] = []
    share: float = 0.0
    criticised: float = 0.0
    """The shares of the reviews that have it, and that complain of it, as a sample shows them."""
    example: str = ""

    def _without(self, gone: Set[str]) -> "Theme":
        """What the user wrote stays."""
        given = set(map(str.lower, self.words)) if self.is_given else set()
        gone, kept = gone - given, self.model_copy(deep=True)
        kept.words = [word for word in self.words if word not in gone]
        kept.weights = {term: by for term, by in self.weights.items() if term not in gone}
        kept.details = [detail for detail in kept.details if detail.name not in gone]
        for detail in kept.details:
            detail.terms = [[term for term in terms if term not in gone] for terms in detail.terms]
        kept.example = "" if self.example in gone else self.example
        return kept


class GivenTheme(BaseModel):
    """A row of `--themes`. Without a domain or a language, it holds in all of them."""

    name: str
    words: list[str]
    shown: bool = True
    domain: str | None = None
    language: str | None = None
    where: str = Field(default="", exclude=True)


class ThemeList(BaseModel):
    """One domain's themes in one language, with the version of the tokens that they are over."""

    language: str
    version: int
    themes: list[Theme]
    other: Theme = Theme(name="", words=[])
    """The words for any other subject. A clause with none, and no theme, is a general verdict."""
    own_names: list[str] = []
    """Words for the product itself, which belong to no theme."""
    reviews: int = 0
    counted: int = 0
    """How many reviews the domain had when Spark last counted which words share a clause."""

    @property
    def ranked(self) -> list[Theme]:
        return sorted(self.themes, key=lambda theme: -theme.criticised)

    @property
    def terms(self) -> set[str]:
        themes = [*self.themes, self.other]
        lists = [terms for theme in themes for each in theme.details for terms in each.terms]
        return set().union(*lists, *(theme.weights for theme in themes))

    @property
    def phrases(self) -> set[str]:
        """All that is quoted from reviews."""
        themes = [*self.themes, self.other]
        found = [theme.name.split(OR) + theme.words for theme in self.themes if not theme.is_given]
        found += [[theme.example, *(each.name for each in theme.details)] for theme in themes]
        return set(self.own_names).union(*found) - {""}

    def without(self, gone: Set[str]) -> "ThemeList":
        """Less these terms and phrases. A theme that loses its name goes too."""
        named = (t for t in self.themes if t.is_given or gone.isdisjoint(t.name.split(OR)))
        kept = [theme._without(gone) for theme in named]
        names = [name for name in self.own_names if name not in gone]
        changed = {"themes": [theme for theme in kept if theme.words], "own_names": names}
        return self.model_copy(update=changed | {"other": self.other._without(gone)})


class Matches(NamedTuple):
    """An entry for each clause and each of its themes, by clause."""

    clauses: NDArray[np.intp]
    themes: NDArray[np.intp]
    strengths: NDArray[np.float64]
    """From 0 to 1."""


class _ThemeSpec(FeatureSpec):
    def __reduce__(self) -> tuple:
        return theme_spec, (self.version, self.language)


@cache
def theme_spec(version: int, language: str) -> FeatureSpec:
    """A model's own tokens and their pairs, unmarked: "can't log in" is still about "log in"."""
    spec = feature_spec(PHRASES, version, language)
    roles = {word: of & (role.SILENT | role.ALONE) for word, of in spec.grammar.roles.items()}
    grammar = replace(spec.grammar, numbers=role.Numbers(bigrams=True), roles=roles)
    return _ThemeSpec("themes", version, language, spec.split, grammar)


def match(sums: NDArray, rows: NDArray) -> Matches:
    """From each clause's sum of weights for each theme, and last for any other subject.

    `rows` has each clause's review.
    """
    sums, is_on_a_subject = sums[:, :-1], sums[:, -1] > 0
    is_best = sums >= sums.max(axis=1, keepdims=True, initial=0)
    enough = by_length(rows, _ENOUGH)[:, None]
    holds = sums >= np.where(is_best, enough, _ENOUGH_FOR_ANOTHER)
    clauses, themes = np.nonzero(np.c_[holds, is_on_a_subject & ~holds.any(axis=1)])
    return Matches(clauses, themes, np.tanh(np.c_[sums, is_on_a_subject][clauses, themes] / 1.5))


@dataclass(frozen=True, eq=False)
class ThemeMatcher:
    """Applies a list to clauses, through the compiled kernel."""

    listed: ThemeList

    @cached_property
    def names(self) -> pa.Array:
        """By the numbers in `Matches`. The last, for any other subject, is null."""
        return pa.array([theme.name or None for theme in self._themes], pa.string())

    @property
    def _themes(self) -> list[Theme]:
        return [*self.listed.themes, self.listed.other]

    @cached_property
    def _details(self) -> list[tuple[int, Detail]]:
        """Each with its theme's number."""
        return [(at, each) for at, theme in enumerate(self._themes) for each in theme.details]

    def encode(self, clauses: pa.Array) -> "Documents":
        return self._vocabulary.encode(clauses)

    def matches(self, clauses: "Documents", rows: NDArray) -> Matches:
        """Hidden themes compete for a clause like the others, but are not reported."""
        found = match((clauses.terms @ self._weights).toarray(), rows)
        is_shown = np.array([theme.shown for theme in self._themes], bool)[found.themes]
        return Matches(*(each[is_shown] for each in found))

    def details_of(self, clauses: "Documents", found: Matches, sides: NDArray) -> pa.Array:
        """For each match, the name of its first detail, if it has one. `sides` are the matches'."""
        terms = clauses.terms[found.clauses]
        held = (terms @ self._detail_terms[0]).multiply(terms @ self._detail_terms[-1]).tocoo()
        wanted = np.array([(at, each.side) for at, each in self._details]).reshape(-1, 2)[held.col]
        fits = (wanted[:, 0] == found.themes[held.row]) & (wanted[:, 1] == sides[held.row])
        first = np.full(len(sides), len(self._details))
        np.minimum.at(first, held.row[fits], held.col[fits])
        return pa.array([*(each.name for _, each in self._details), None], pa.string()).take(first)

    @cached_property
    def _columns(self) -> dict[str, int]:
        lists: list[Iterable[str]] = [theme.weights for theme in self._themes]
        lists += [terms for _, each in self._details for terms in each.terms]
        return {term: at for at, term in enumerate(sorted(set().union(*lists)))}

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from sdams_spark.text.terms.vocabulary import Vocabulary  # A light install has no Numba.

        terms = Terms.all_of_kind(pa.array(self._columns, pa.string()))
        return Vocabulary(theme_spec(self.listed.version, self.listed.language), terms)

    @cached_property
    def _weights(self) -> "sparse.csr_array":
        return self._matrix([theme.weights for theme in self._themes])

    @cached_property
    def _detail_terms(self) -> "list[sparse.csr_array]":
        """For each detail's first list, and for its last."""
        ends = ([dict.fromkeys(each.terms[at], 1.0) for _, each in self._details] for at in (0, -1))
        return list(map(self._matrix, ends))

    def _matrix(self, lists: Sequence[Mapping[str, float]]) -> "sparse.csr_array":
        from scipy import sparse

        values = np.array([weight for each in lists for weight in each.values()], np.float32)
        rows = np.array([self._columns[term] for each in lists for term in each], np.int32)
        ends = np.cumsum([0, *map(len, lists)])
        return sparse.csc_array((values, rows, ends), (len(self._columns), len(lists))).tocsr()
