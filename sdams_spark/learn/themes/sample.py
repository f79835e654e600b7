"""The clauses of a domain's sample, with the keywords that they hold."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.learn.themes.keywords import Key, Keywords, Usage
from sdams_spark.model.clause_sides import Sides, judge_clauses
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.text.clauses import split_clauses

_MAX_BYTES = 8_000_000
_CLAUSES_FOR_EACH_USE = 15_000
_MIN_COPIED_BYTES = 40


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
        kept = distinct_clauses(clauses.texts)
        texts = clauses.texts.filter(kept)
        usage = Usage(texts, version, lexicon.spec.language)
        keywords = usage.keywords(2 + len(texts) // _CLAUSES_FOR_EACH_USE, wanted)
        labels = pa.array(map(keywords.label, range(len(keywords))), pa.string())
        tones = lexicon.model.slope * (lexicon.scores(labels) - lexicon.model.intercept)
        sides = Sides(*(each[kept] for each in sides))
        return cls(texts, clauses.rows[kept], sides, usage, keywords, tones, len(reviews))

    @cached_property
    def held(self) -> sparse.csr_array:
        """(clauses, keywords): 1 or 0."""
        return self.keywords.held_by(self.texts)

    @cached_property
    def uses(self) -> NDArray[np.float32]:
        """(keywords,): how many clauses hold each."""
        return self.held.sum(axis=0)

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


def distinct_clauses(texts: pa.Array) -> NDArray[np.bool_]:
    """All but the repeats of a long clause, whatever its numbers: a template is no theme."""
    kept = pc.binary_length(texts).to_numpy() < _MIN_COPIED_BYTES
    wordings = pc.replace_substring_regex(texts, "[0-9]+", "").dictionary_encode()
    kept[np.unique(wordings.indices, return_index=True)[1]] = True
    return kept
