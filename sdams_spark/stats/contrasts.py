"""Compares two rates within strata, such as before and after within each group."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Contrast(NamedTuple):
    """For each stratum, the hits and reviews on one side, and on the other."""

    hits: NDArray
    totals: NDArray
    other_hits: NDArray
    other_totals: NDArray

    def among(self, strata: NDArray | list[int]) -> "Contrast":
        return Contrast(*(each[strata] for each in self))

    def without(self, strata: Collection[int | None]) -> "Contrast":
        return self.among([at for at in range(len(self.hits)) if at not in strata])

    def pooled(self) -> "Contrast":
        return Contrast(*(each.sum(keepdims=True) for each in self))

    @property
    def weights(self) -> NDArray:
        """Nothing for a stratum that has reviews on one side only."""
        return self.totals * self.other_totals / np.maximum(self.totals + self.other_totals, 1)

    @property
    def difference(self) -> float:
        """The first rate less the other, like for like."""
        return self._excess / max(self.weights.sum(), 1e-9)

    @property
    def z(self) -> float:
        """Cochran, Mantel and Haenszel's statistic, positive if the first rate is the higher."""
        size = self.totals + self.other_totals
        rate = (self.hits + self.other_hits) / np.maximum(size, 1)
        variance = self.weights * rate * (1 - rate) * size / np.maximum(size - 1, 1)
        return self._excess / np.sqrt(max(variance.sum(), 1e-9))

    @property
    def log_odds_ratio(self) -> tuple[float, float]:
        """Mantel and Haenszel's, and its variance. A quarter of a review keeps it finite."""
        size = np.maximum(self.totals + self.other_totals, 1)
        up = (self.hits * (self.other_totals - self.other_hits) / size).sum() + 0.25
        down = (self.other_hits * (self.totals - self.hits) / size).sum() + 0.25
        return np.log(up / down), (1 / up + 1 / down) / 2

    @property
    def _excess(self) -> float:
        size = np.maximum(self.totals + self.other_totals, 1)
        return ((self.hits * self.other_totals - self.other_hits * self.totals) / size).sum()
