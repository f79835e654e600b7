"""Keywords and clauses as points of one space, in which a theme is a direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from sdams_spark.learn.themes.sample import ClauseSample

Group = NDArray[np.intp]
"""Keywords by their places, the chief one first."""

# Chosen on the tuning splits.
_NEAR = 0.25
"""The cosine below which a clause is near no centre."""
_PRAISE = 0.3
"""How much a praise pulls a centre, beside a complaint."""
_PSEUDO_CLAUSES = 3
_GAIN, _HALF_LIKE, _SHARPNESS, _FAINTEST = 1.25, 0.42, 8, 0.12


@dataclass(frozen=True)
class Space:
    sample: ClauseSample
    vectors: NDArray[np.float32]
    """(keywords, dimensions)."""
    is_subject: NDArray[np.bool_]
    """The keywords that place a clause."""

    def centres(self, groups: Sequence[Group], by_use: float = 0.5) -> NDArray:
        """(groups, dimensions), of unit length, or zero for an empty group."""
        sums = [self.sample.uses[group] ** by_use @ self.vectors[group] for group in groups]
        return normalize(np.array(sums)) if sums else self.vectors[:0]

    def settle(self, fixed: NDArray, moving: NDArray, rounds: int = 4) -> NDArray:
        """The `moving` centres after some rounds of spherical k-means over the clauses."""
        sides = self.sample.sides.sides
        pull = (sides < 0) + _PRAISE * (sides > 0)
        for _ in range(rounds if len(moving) else 0):
            moving = normalize(self._nearest(np.r_[fixed, moving], pull) @ self._points)[
                len(fixed) :
            ]
        return moving

    def chances(self, centres: NDArray) -> NDArray:
        """(keywords, centres): the share of a keyword's clauses that are nearest to each."""
        nearest = self._nearest(centres, np.ones(len(self._points)))
        together = (nearest @ self.sample.held).toarray().T
        return together / (self.sample.uses[:, None] + _PSEUDO_CLAUSES) * self.is_subject[:, None]

    def weights(self, centres: NDArray) -> NDArray:
        """(keywords, centres): a keyword counts as far as it is both met there and like it."""
        likeness = expit(_SHARPNESS * (self.vectors @ centres.T - _HALF_LIKE))
        weights = _GAIN * self.chances(centres) * likeness
        return np.where(weights < _FAINTEST, 0, weights)

    @cached_property
    def _points(self) -> NDArray:
        rarity = np.log1p(len(self.sample.texts) / (self.sample.uses + 1))
        return normalize(self.sample.held @ (self.vectors * (rarity * self.is_subject)[:, None]))

    def _nearest(self, centres: NDArray, values: NDArray) -> sparse.csr_array:
        """(centres, clauses): each clause's value, in the row of its centre."""
        cosines = self._points @ centres.T.astype(np.float32)
        cells = (cosines.argmax(axis=1), np.arange(len(cosines)))
        return sparse.csr_array((values * (cosines.max(axis=1) > _NEAR), cells), cosines.T.shape)
