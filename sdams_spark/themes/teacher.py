"""Scores clauses for the user's themes from their vectors. The word lists learn from its answers.

With no coded rows, a score is the cosine to a theme's name, moved towards its nearest clauses
(Rocchio feedback). Coded rows correct that by kernel ridge regression on vectors and tf-idf.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from sdams_spark.themes.clauses import ClauseSample

_CODED_BYTES, _OTHER_BYTES, _KERNEL_ROWS = 350_000, 150_000, 3000
"""What is encoded, at about 15,000 bytes a second on a core; and the regression's most rows."""
# All of these were chosen on the tuning sets.
_NEIGHBOURS, _NEAR = 0.04, 0.22  # Feedback takes this share of the clauses, if at this cosine.
_BY_WORDS = 0.5  # The weight of the cosine by a clause's keywords, beside that by its own vector.
_RIVALS = 2.0  # The penalty for each unit by which another theme is nearer.
_FROM_A_NAME, _ENOUGH = 0.3, 0.32  # The usual thresholds, without coded rows and with them.
_NAME_SOFTNESS, _SOFTNESS = 0.04, 0.08  # The temperatures that turn those scores to probabilities.
_FOR_A_RARE_THEME = 0.4  # Added to the threshold of a theme that no clause is close to,
_CLOSE, _RARE = 0.4, 0.0005  # and half of it if this share of the clauses reach this cosine.
_RIDGE, _TF_IDF, _PRIOR = 1.3, 0.6, 0.6  # The penalty; the weights of tf-idf and of the name.
_EXPLAINED = 0.2  # A score drops by this part of its gap to its review's best clause's.


class Teacher:
    """The sample's first `coded` reviews are the coded ones. `seeds` has phrases for each theme."""

    def __init__(self, sample: ClauseSample, seeds: Sequence[Sequence[str]], coded: int) -> None:
        self._sample, is_coded = sample, sample.rows < coded
        sizes = pc.binary_length(sample.texts).to_numpy() * bool(sample.encoder) + 10
        fits = np.where(
            is_coded, sizes.cumsum() <= _CODED_BYTES, (sizes * ~is_coded).cumsum() <= _OTHER_BYTES
        )
        self.clauses = np.flatnonzero(fits | is_coded)
        """Those that it scores, the coded ones first."""
        words = np.flatnonzero(sample.vectors.any(axis=1))
        alone = sparse.eye_array(len(sample.keys), dtype=np.float32, format="csr")[words]
        self.held = held = sparse.vstack([sample.held[self.clauses], alone], "csr")
        """Those clauses, and then each keyword as a clause of its own, so that rare ones learn."""
        self.rows = np.r_[sample.rows[self.clauses], len(sample.reviews) + np.arange(len(words))]
        self._is_encoded = np.r_[fits[self.clauses], np.zeros(len(words), bool)]
        by_words = sample.mean_vectors(held)
        self._vectors, of_seeds = by_words.copy(), list(map(sample.phrase_vectors, seeds))
        if sample.encoder and len(words):
            found = sample.encoder(sample.texts.take(pa.array(np.flatnonzero(fits))).to_pylist())
            mean = found.mean(axis=0) * len(found) / (len(found) + 10)
            self._vectors[self._is_encoded] = normalize(found - mean)
            of_seeds = [normalize(sample.encoder(phrases) - mean) for phrases in seeds]
        is_word = np.array([len(key) == 1 for key in sample.keys])
        self._tf_idf = normalize((held * (sample.idf * np.where(is_word, 1, 0.5))).tocsr())
        names = normalize(np.array([each[0] + each.mean(axis=0) for each in of_seeds]))
        similarity = self._vectors @ self._with_feedback(names).T + _BY_WORDS * by_words @ names.T
        # If the reviews hardly speak of a theme, its nearest clauses are about something else.
        close = (self._vectors[: len(self.clauses)] @ names.T > _CLOSE).mean(axis=0)
        self._enough = _FROM_A_NAME + _FOR_A_RARE_THEME * _RARE / (_RARE + close)
        behind_the_nearest = similarity.max(axis=1, keepdims=True) - similarity
        self._from_names = similarity - _RIVALS * behind_the_nearest

    def chances(self, coded: NDArray) -> NDArray[np.float32]:
        """(clauses, themes). `coded` is (coded reviews, themes): 1, 0, or NaN where not known."""
        chances = expit((self._from_names - self._enough) / _NAME_SOFTNESS)
        known = ~np.isnan(coded)
        is_taught = known.sum(axis=0) > 0
        rows = np.flatnonzero(known[:, is_taught].all(axis=1) & is_taught.any())
        rows = np.intersect1d(rows, self.rows[self._is_encoded])[:_KERNEL_ROWS]
        if len(rows) > 1:
            scores = self._regression(rows, coded[rows][:, is_taught], is_taught)
            scores -= _EXPLAINED * (self.best_in_review(scores) - scores)
            chances[:, is_taught] = expit(scores / _SOFTNESS)
        return chances.astype(np.float32)

    def best_in_review(self, scores: NDArray) -> NDArray:
        """For each clause and theme, the highest score among the clauses of its review."""
        _, starts, owner = np.unique(self.rows, return_index=True, return_inverse=True)
        return np.maximum.reduceat(scores, starts)[owner]

    def _with_feedback(self, names: NDArray) -> NDArray:
        """Only clauses that are near a theme move it, so a rare one stays what it says."""
        vectors = self._vectors[: len(self.clauses)]
        centres, count = names, max(10, int(_NEIGHBOURS * len(vectors)))
        for _ in range(2):
            cosines = vectors @ centres.T
            cosines *= cosines >= cosines.max(axis=1, keepdims=True)
            least = np.maximum(np.sort(cosines, axis=0)[-count:][0], _NEAR)
            is_near = (cosines >= least) & (vectors @ names.T >= _NEAR)
            sizes = is_near.sum(axis=0)[:, None]
            centres = normalize(names + normalize(is_near.T @ vectors) * sizes / (sizes + 10))
        return centres

    def _regression(self, rows: NDArray, targets: NDArray, themes: NDArray) -> NDArray:
        """Scores less their thresholds. A review is fitted as the sum of its clauses.

        A theme's threshold is where leave-one-out scores give it as many rows as the coders did,
        shrunk to the usual one if it has few.
        """
        own = np.flatnonzero(np.isin(self.rows, rows))
        owner = np.searchsorted(rows, self.rows[own])
        starts = np.searchsorted(owner, np.arange(len(rows)))
        cells = (np.ones(len(own), "f4"), (owner, np.arange(len(own))))
        pooling = normalize(sparse.csr_array(cells))
        dense = np.c_[self._vectors, np.full(len(self.rows), 0.3, "f4")]
        words = self._tf_idf * np.float32(np.sqrt(_TF_IDF))
        A, B = pooling @ dense[own], pooling @ words[own]
        inverse = linalg.inv(A @ A.T + (B @ B.T).toarray() + _RIDGE * np.eye(len(rows), dtype="f4"))
        prior = _PRIOR * np.maximum(self._from_names[:, themes] - 0.2, 0)
        alpha = inverse @ (targets - np.maximum.reduceat(prior[own], starts))
        scores = prior + dense @ (A.T @ alpha) + words @ (B.T @ alpha)

        leverage = (dense[own] * (inverse @ A)[owner]).sum(axis=1)
        leverage += ((words[own] @ B.T).multiply(inverse[owner])).sum(axis=1)
        left_out = scores[own] - (leverage / inverse.diagonal()[owner])[:, None] * alpha[owner]
        ranked = -np.sort(-np.maximum.reduceat(left_out, starts), axis=0)
        counts = targets.sum(axis=0)
        matching = ranked[np.minimum(1.1 * counts, len(rows) - 1).astype(int), range(len(counts))]
        return scores - (counts * matching.clip(0.2, 0.5) + 10 * _ENOUGH) / (counts + 10)
