"""What a domain's unlabeled text and its graph say about each term's polarity."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from sdams_spark.learn.domain import Graph
from sdams_spark.learn.losses import Vector
from sdams_spark.text.features import Documents

# Chosen on the tuning domains.
_SHARPNESS = 4.0
_PSEUDO_REVIEWS = 5.0
_NOISE = 0.25
_HALF_TRUSTED = 600
_HALF_FAMILIAR = 30
_PSEUDO_EDGES = 2.0
_BLOCK_ROWS = 2048


class TextEvidence:
    """Naive Bayes on unlabeled text, where each term is labeled by the rest of its review.

    A term never votes on its own label, so it cannot confirm itself, and a term that the first
    model has wrong, or has never seen, takes the polarity of the company that it keeps.
    """

    def __init__(self, documents: Documents, weights: Vector) -> None:
        self._documents, self._weights = documents, weights
        self._scores = documents.scores(weights)
        self._spread = float(self._scores.std()) if len(documents) else 0.0
        self._positive, self._negative = np.zeros((2, len(weights)))
        for votes in self._votes():
            self._positive += np.bincount(votes.columns, votes.positive, len(weights))
            self._negative += np.bincount(votes.columns, votes.negative, len(weights))
        # Against the text's own class mix, a term that leans neither way gets zero at any mix.
        self._share = (self._positive.sum() + 1) / (self._positive.sum() + self._negative.sum() + 2)
        # Little text, or little of one class, tells less than the labels of other domains do.
        rarer = min((self._scores > 0).sum(), (self._scores <= 0).sum())
        self.trust = float(np.sqrt(rarer / (rarer + _HALF_TRUSTED)))
        self.polarity = self._log_ratio(self._positive, self._negative)

    @cached_property
    def familiarity(self) -> Vector:
        """For each term, from 0 to 1: how far `polarity` can stand in for other evidence."""
        reviews = self._documents.terms.sum(axis=0, dtype=float)
        return np.sqrt(self.trust) * reviews / (reviews + _HALF_FAMILIAR)

    def self_influence(self) -> Vector:
        """For each review, the part of its `polarity` score that is due to its own votes."""
        totals = np.zeros(len(self._documents))
        for rows, columns, positive, negative in self._votes():
            without = self._log_ratio(
                self._positive[columns] - positive, self._negative[columns] - negative
            )
            totals += np.bincount(rows, self.polarity[columns] - without, len(totals))
        return totals / np.sqrt(self._documents.lengths)

    def _log_ratio(self, positive: Vector, negative: Vector) -> Vector:
        positive = positive + _PSEUDO_REVIEWS * self._share
        negative = negative + _PSEUDO_REVIEWS * (1 - self._share)
        ratio = np.log(positive / negative) - logit(self._share)
        # Faint leanings follow topic more than sentiment, and hundreds of them add up in a review.
        return self.trust * ratio * np.abs(ratio) / (np.abs(ratio) + _NOISE)

    def _votes(self) -> Iterator["_Votes"]:
        if not self._spread:
            return
        lengths = self._documents.lengths
        prior = logit(((self._scores > 0).sum() + 1) / (len(lengths) + 2))
        brevity = np.sqrt(lengths.mean() / lengths)
        for start in range(0, len(lengths), _BLOCK_ROWS):
            block = self._documents.terms[start : start + _BLOCK_ROWS].tocoo()
            rows, columns = block.row + start, block.col
            rest = self._scores[rows] - self._weights[columns] / np.sqrt(lengths[rows])
            chance = expit(_SHARPNESS * rest / self._spread + prior)
            yield _Votes(rows, columns, chance * brevity[rows], (1 - chance) * brevity[rows])


class _Votes(NamedTuple):
    """One entry for each term of each review."""

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    positive: Vector
    negative: Vector


def graph_evidence(graphs: Sequence[tuple[Graph, float]], polarity: Vector) -> Vector:
    """Each term's signed, count-weighted mean of its neighbours' polarity, over weighted graphs.

    Most edges lead to words of praise, so the mean is taken relative to that of all edges.
    """
    shape = (len(polarity), len(polarity))
    signed = seen = sparse.csr_array(shape)
    for graph, weight in graphs:
        ends = (graph.first, graph.second)
        signed = signed + weight * sparse.csr_array((graph.coherent - graph.opposite, ends), shape)
        seen = seen + weight * sparse.csr_array((graph.counts, ends), shape)
    signed, seen = signed + signed.T, seen + seen.T
    typical = (signed @ polarity).sum() / max(abs(signed).sum(), 1)
    return signed @ (polarity - typical) / (seen.sum(axis=1) + _PSEUDO_EDGES)
