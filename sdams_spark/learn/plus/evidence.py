"""What a domain's unlabeled text and its graph say about each term's polarity."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import logit

from sdams_spark.learn.domain import Graph
from sdams_spark.learn.pseudo_labels import PseudoLabeler, Tally
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

_PSEUDO_REVIEWS = 8.0
_NOISE = 0.25
_PSEUDO_EDGES = 2.0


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
    ) -> None:
        self._sample, self._labeler = sample, PseudoLabeler.of(sample, weights)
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


def graph_evidence(graph: Graph, polarity: Vector) -> Vector:
    """Each term's signed, count-weighted mean of its neighbours' polarity.

    Most edges lead to words of praise, so the mean is taken relative to that of all edges.
    """
    here, there = np.r_[graph.first, graph.second], np.r_[graph.second, graph.first]
    signed, seen = np.tile(graph.coherent - graph.opposite, 2), np.tile(graph.counts, 2)
    typical = signed @ polarity[there] / max(np.abs(signed).sum(), 1)
    pull = np.bincount(here, signed * (polarity[there] - typical), len(polarity))
    return pull / (np.bincount(here, seen, len(polarity)) + _PSEUDO_EDGES)
