"""PCA-SS (Xia et al. 2013): keeps the source reviews that lie in the target's concept space."""

from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from sdams_spark.model.linear import Vector
from sdams_spark.settings.methods import SsFeSettings
from sdams_spark.text.terms.vocabulary import Documents

_BLOCK_ROWS = 2048
_MIN_KEPT = 0.1
"""The share of each class that is kept, however far from the target it lies."""


class ConceptSpace:
    """The leading right singular vectors P of a sample X of the target's reviews.

    From the Gram matrix X X' = U L U', P = X' U L^(-1/2), so nothing as wide as the vocabulary
    is ever dense.
    """

    def __init__(self, sample: Documents, settings: SsFeSettings) -> None:
        self._X = sample.terms.astype(float)
        self._distance = settings.distance
        L, U = linalg.eigh((self._X @ self._X.T).toarray(), driver="evd")
        L, U = L[::-1], U[:, ::-1]
        rank = int((1e-9 * max(L[0], 1) < L).sum())
        k = min(int(np.searchsorted(np.cumsum(L[:rank]), settings.variance * L.sum())) + 1, rank)
        self._whitening = U[:, :k] / L[:k] ** (0.75 if settings.distance == "unsquared" else 1)
        self.threshold = float(self.distances(sample).max())

    def distances(self, documents: Documents) -> Vector:
        """Hotelling's T2(x) = x P inv(L) P' x', for each review."""
        T2 = np.zeros(len(documents))
        for start in range(0, len(documents), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            z = (documents.terms[rows] @ self._X.T).toarray() @ self._whitening
            T2[rows] = np.einsum("ij,ij->i", z, z)
        if self._distance == "per-term":
            return T2 / np.maximum(np.diff(documents.terms.indptr), 1)
        return T2

    def selects(self, documents: Documents, labels: Vector) -> NDArray[np.bool_]:
        """For each review, whether it is no further out than the target's own furthest."""
        distances = self.distances(documents)
        kept = distances <= self.threshold * (1 + 1e-9)
        for label in (1, -1):
            rows = np.flatnonzero(labels == label)
            kept[rows[np.argsort(distances[rows])[: ceil(_MIN_KEPT * len(rows))]]] = True
        return kept
