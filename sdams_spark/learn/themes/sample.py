"""The clauses of a domain's sample, with the keywords that they hold."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.learn.themes.keywords import Key, Keywords, Usage, count_pairs
from sdams_spark.model.clause_sides import Sides, judge_clauses
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.text.clauses import split_clauses

_MAX_BYTES = 6_000_000
_CLAUSES_FOR_EACH_USE = 15_000
_TEMPLATE_BYTES, _TEMPLATE_COPIES = 60, 4


@dataclass(frozen=True)
class ClauseSample:
    texts: pa.Array
    rows: NDArray[np.int64]
    """Each clause's review."""
    sides: Sides
    usage: Usage
    keywords: Keywords
    tones: NDArray[np.float64]
    """(keywords,): the log-odds of each as a text of its own."""
    reviews_read: int
    templates: pa.Array
    """Long clauses that are copied word for word. They are left out."""

    @classmethod
    def of(
        cls, reviews: pa.Array, lexicon: Lexicon, version: int, wanted: Collection[Key]
    ) -> "ClauseSample":
        """`reviews` are in a random order."""
        most = _MAX_BYTES // (20 if lexicon.tagger else 1)  # Tagging is slow.
        sizes = pc.binary_length(reviews).to_numpy().cumsum()
        reviews = reviews[: np.searchsorted(sizes, most) + 1]
        clauses = split_clauses(reviews, lexicon.spec.language)
        sides = judge_clauses(clauses, lexicon, lexicon.model.slope * lexicon.scores(reviews))
        wordings = _wordings(clauses.texts)
        wording, count = pc.value_counts(wordings.drop_null()).flatten()
        templates = wording.filter(pc.greater_equal(count, _TEMPLATE_COPIES))
        kept = ~np.asarray(pc.is_in(wordings, templates))
        texts = clauses.texts.filter(kept)
        usage = Usage(texts, version, lexicon.spec.language)
        keywords = usage.keywords(2 + len(texts) // _CLAUSES_FOR_EACH_USE, wanted)
        labels = pa.array(map(keywords.label, range(len(keywords))), pa.string())
        tones = lexicon.model.slope * (lexicon.scores(labels) - lexicon.model.intercept)
        sides = Sides(sides.own[kept], sides.scores[kept], sides.sides[kept])
        return cls(
            texts, clauses.rows[kept], sides, usage, keywords, tones, len(reviews), templates
        )

    @cached_property
    def held(self) -> sparse.csr_array:
        """(clauses, keywords): 1 or 0."""
        return self.keywords.held_by(self.texts)

    @cached_property
    def uses(self) -> NDArray[np.float32]:
        """(keywords,): how many clauses hold each."""
        return self.held.sum(axis=0)

    @cached_property
    def polarities(self) -> NDArray[np.float64]:
        """(keywords,): as seed words, which owe nothing to the domain; 0 for the others."""
        return np.array([self.usage.stems.seeds.get(key, 0.0) for key in self.keywords.keys])

    @cached_property
    def reviews(self) -> int:
        return len(np.unique(self.rows))

    def holding(self, *keywords: int) -> NDArray[np.intp]:
        """The clauses that hold any of these."""
        ends, clauses = self._by_keyword.indptr, self._by_keyword.indices
        return np.unique(
            np.concatenate([clauses[:0], *(clauses[ends[k] : ends[k + 1]] for k in keywords)])
        )

    def share_with(self, clauses: NDArray) -> float:
        """The share of the reviews that have any of these clauses."""
        return round(len(np.unique(self.rows[clauses])) / self.reviews_read, 5)

    def says(self, phrase: str) -> bool:
        """Whether it has each of the phrase's words."""
        return all((stem,) in self.usage.counts for stem in self.usage.stems.of_phrase(phrase))

    @cached_property
    def _by_keyword(self) -> sparse.csc_array:
        return self.held.tocsc()


@dataclass(frozen=True)
class PairCounter:
    """Counts which of a sample's keywords other reviews say together. Executors can run it."""

    keywords: Keywords
    templates: pa.Array

    def __call__(self, reviews: pa.Array) -> NDArray[np.int64]:
        clauses = split_clauses(reviews, self.keywords.language)
        kept = ~np.asarray(pc.is_in(_wordings(clauses.texts), self.templates))
        return count_pairs(self.keywords.held_by(clauses.texts.filter(kept)), clauses.rows[kept])


def _wordings(clauses: pa.Array) -> pa.Array:
    """Each long clause without its numbers; null for a short one, which many may write alike."""
    long = pc.if_else(pc.greater_equal(pc.binary_length(clauses), _TEMPLATE_BYTES), clauses, None)
    return pc.replace_substring_regex(long, "[0-9]+", "")
