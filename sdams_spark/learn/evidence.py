"""What a domain's unlabeled text and its graph say about each term's polarity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from sdams_spark.learn.domain import Graph
from sdams_spark.learn.losses import Vector
from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.features import Documents

_compiled = cached_compiler(__name__)
# Chosen on the tuning domains.
_SHARPNESS = 2.5
_NEIGHBOURS = 4
"""Terms on either side that have no vote: "waste" would only be confirmed by "of money"."""
_PSEUDO_REVIEWS = 8.0
_NOISE = 0.25
_PSEUDO_EDGES = 2.0


class Tally(NamedTuple):
    """For each term: its votes for either class, and the reviews that hold it. Tallies add up."""

    positive: Vector
    negative: Vector
    uses: Vector


@dataclass(frozen=True)
class Voter:
    """Labels each term of a review, softly, by the rest of that review. Executors can run it."""

    weights: Vector
    sharpness: float
    bias: float
    usual_length: float

    @classmethod
    def of(cls, sample: Documents, weights: Vector) -> "Voter":
        scores = sample.scores(weights)
        if not len(sample) or not (spread := float(scores.std())):
            return cls(weights, 0.0, 0.0, 1.0)
        bias = float(logit(((scores > 0).sum() + 1) / (len(scores) + 2)))
        return cls(weights, _SHARPNESS / spread, bias, float(sample.lengths.mean()))

    def tally(self, documents: Documents) -> Tally:
        columns, width = documents.terms.indices, len(self.weights)
        positive, negative = _sums(columns, *self.votes(documents), width)
        return Tally(positive, negative, documents.uses)

    def votes(self, documents: Documents) -> NDArray[np.float32]:
        """(2, entries of `documents.terms`). A long review has more terms, so each counts less."""
        terms, lengths = documents.terms, documents.lengths
        factors, brevity = self.sharpness / np.sqrt(lengths), np.sqrt(self.usual_length / lengths)
        return _votes(
            terms.indptr, terms.indices, terms.data, self.weights, factors, brevity, self.bias
        )


@_compiled(fastmath=True)
def _votes(
    indptr: NDArray,
    columns: NDArray,
    emphases: NDArray,
    weights: Vector,
    factors: Vector,
    brevity: Vector,
    bias: float,
) -> NDArray[np.float32]:
    votes = np.empty((2, len(columns)), np.float32)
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
            votes[0, at], votes[1, at] = chance * size, (1 - chance) * size
    return votes


@_compiled
def _sums(columns: NDArray, positive: NDArray, negative: NDArray, width: int) -> NDArray:
    sums = np.zeros((width, 2))
    for at in range(len(columns)):
        sums[columns[at], 0] += positive[at]
        sums[columns[at], 1] += negative[at]
    return sums.T.copy()


class TextEvidence:
    """Naive Bayes on unlabeled text, where each term is labeled by the rest of its review.

    A term never votes on its own label, so it cannot confirm itself, and a term that the first
    model has wrong, or has never seen, takes the polarity of the company that it keeps.
    """

    def __init__(
        self,
        sample: Documents,
        weights: Vector,
        tally_corpus: Callable[[Voter], Tally] | None = None,
    ) -> None:
        self._sample, self._voter = sample, Voter.of(sample, weights)
        self._tally = tally_corpus(self._voter) if tally_corpus else self._voter.tally(sample)
        positive, negative, uses = self._tally
        # Against the text's own class mix, a term that leans neither way gets zero at any mix.
        self._share = (positive.sum() + 1) / (positive.sum() + negative.sum() + 2)
        self.uses, self.polarity = uses, self._log_ratio(positive, negative)

    def self_influence(self, scale: Vector) -> Vector:
        """For each sampled review: what its own votes add to its score by `scale * polarity`."""
        documents = self._sample
        terms, (positive, negative) = documents.terms, self._voter.votes(documents)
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
        # Faint leanings follow topic more than sentiment, and hundreds of them add up in a review.
        return ratio * np.abs(ratio) / (np.abs(ratio) + _NOISE)


def graph_evidence(graph: Graph, polarity: Vector) -> Vector:
    """Each term's signed, count-weighted mean of its neighbours' polarity.

    Most edges lead to words of praise, so the mean is taken relative to that of all edges.
    """
    here, there = np.r_[graph.first, graph.second], np.r_[graph.second, graph.first]
    signed, seen = np.tile(graph.coherent - graph.opposite, 2), np.tile(graph.counts, 2)
    typical = signed @ polarity[there] / max(np.abs(signed).sum(), 1)
    pull = np.bincount(here, signed * (polarity[there] - typical), len(polarity))
    return pull / (np.bincount(here, seen, len(polarity)) + _PSEUDO_EDGES)
