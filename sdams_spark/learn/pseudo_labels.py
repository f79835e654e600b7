"""Each use of a term gets a soft label from the rest of its review. Spark can add them up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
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
