"""Each use of a term gets a soft label from the rest of its review, and naive Bayes counts them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from sdams_spark.learn.junk_filter import JunkFilter
from sdams_spark.model.linear import Vector
from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.terms.vocabulary import Documents

_compiled = cached_compiler(__name__)
# Chosen on the tuning domains.
_SHARPNESS = 2.5
_NEIGHBOURS = 4
"""Terms on either side that are left out, or "of money" would always confirm "waste"."""

_PSEUDO_REVIEWS = 8.0
_NOISE = 0.25


class Tally(NamedTuple):
    """For each term: its soft counts in either class, and the reviews that hold it."""

    positive: Vector
    negative: Vector
    uses: Vector


@dataclass(frozen=True)
class PseudoLabeler:
    """Labels each term of a review, softly, by the rest of that review. Executors can run it."""

    weights: Vector
    sharpness: float
    bias: float
    usual_length: float
    junk_filter: JunkFilter | None = None
    """For texts that have not been filtered yet."""

    @classmethod
    def of(cls, sample: Documents, weights: Vector) -> "PseudoLabeler":
        scores = sample.scores(weights)
        if not len(sample) or not (spread := float(scores.std())):
            return cls(weights, 0.0, 0.0, 1.0)
        bias = float(logit(((scores > 0).sum() + 1) / (len(scores) + 2)))
        return cls(weights, _SHARPNESS / spread, bias, float(sample.lengths.mean()))

    def tally(self, documents: Documents) -> Tally:
        documents = self.junk_filter.passed(documents) if self.junk_filter else documents
        columns, width = documents.terms.indices, len(self.weights)
        positive, negative = (
            np.bincount(columns, each, width) for each in self.soft_counts(documents)
        )
        return Tally(positive, negative, documents.uses)

    def soft_counts(self, documents: Documents) -> NDArray[np.float32]:
        """(2, entries of `documents.terms`): positive, negative. A long review's count less."""
        terms, lengths = documents.terms, documents.lengths
        factors, brevity = self.sharpness / np.sqrt(lengths), np.sqrt(self.usual_length / lengths)
        return _soft_counts(
            terms.indptr, terms.indices, terms.data, self.weights, factors, brevity, self.bias
        )


@_compiled(fastmath=True)
def _soft_counts(
    indptr: NDArray,
    columns: NDArray,
    emphases: NDArray,
    weights: Vector,
    factors: Vector,
    brevity: Vector,
    bias: float,
) -> NDArray[np.float32]:
    counts = np.empty((2, len(columns)), np.float32)
    sums = np.zeros(np.diff(indptr).max() + 1 if len(factors) else 1)
    for row in range(len(factors)):
        start, count = indptr[row], indptr[row + 1] - indptr[row]
        for place in range(count):
            at = start + place
            sums[place + 1] = sums[place] + weights[columns[at]] * emphases[at]
        for place in range(count):
            at = start + place
            near = sums[min(place + _NEIGHBOURS + 1, count)] - sums[max(place - _NEIGHBOURS, 0)]
            rest = (sums[count] - near) * factors[row] + bias
            chance, size = 1 / (1 + np.exp(min(-rest, 50.0))), brevity[row] * emphases[at]
            counts[0, at], counts[1, at] = chance * size, (1 - chance) * size
    return counts


class TextEvidence:
    """Naive Bayes on unlabeled text, where each term is labeled by the rest of its review.

    A term is left out of its own label, so it cannot confirm itself. One that `weights` has wrong,
    or lacks, gets the polarity of the terms that it occurs with.
    """

    def __init__(
        self,
        sample: Documents,
        weights: Vector,
        tally_corpus: Callable[[PseudoLabeler], Tally] | None = None,
        junk_filter: JunkFilter | None = None,
    ) -> None:
        """The counts are the sample's, or else those of the whole corpus, less its junk."""
        self._sample = sample
        self._labeler = replace(PseudoLabeler.of(sample, weights), junk_filter=junk_filter)
        self._tally = tally_corpus(self._labeler) if tally_corpus else self._labeler.tally(sample)
        positive, negative, uses = self._tally
        # Relative to the class mix, a term that is unrelated to sentiment gets zero at any mix.
        self._share = (positive.sum() + 1) / (positive.sum() + negative.sum() + 2)
        self.uses, self.polarity = uses, self._log_ratio(positive, negative)

    def self_influence(self, scale: Vector) -> Vector:
        """For each sampled review: what its own counts add to its score by `scale * polarity`."""
        documents = self._sample
        terms, (positive, negative) = documents.terms, self._labeler.soft_counts(documents)
        columns = terms.indices
        without = self._log_ratio(
            np.maximum(self._tally.positive[columns] - positive, 0),
            np.maximum(self._tally.negative[columns] - negative, 0),
        )
        shifts = (self.polarity[columns] - without) * terms.data
        influence = sparse.csr_array((shifts, columns, terms.indptr), terms.shape)
        return influence @ scale / np.sqrt(documents.lengths)

    def _log_ratio(self, positive: Vector, negative: Vector) -> Vector:
        positive = positive + _PSEUDO_REVIEWS * self._share
        negative = negative + _PSEUDO_REVIEWS * (1 - self._share)
        ratio = np.log(positive / negative) - logit(self._share)
        ratio[np.abs(ratio) < 1e-12] = 0  # Rounding must not give an unseen term a weight.
        # Small ratios reflect topic more than sentiment, and a review has hundreds: shrink them.
        return ratio * np.abs(ratio) / (np.abs(ratio) + _NOISE)
