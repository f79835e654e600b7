"""One domain's counts by cell (one group in one period), and the comparison of two sets of them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from sdams_spark.reviews.groups import EVERYONE

SIDES = ("positive", "negative")
PRAISE, COMPLAINT, MENTION = range(3)
"""Places in `SIDES`, and after them that of a mention on either side or on neither."""
UNDATED = -1


class Tallies(NamedTuple):
    """Numbers of reviews, for each cell."""

    reviews: NDArray
    judged: NDArray
    """Those that are positive or negative."""
    positive: NDArray
    said: NDArray
    """(cells, themes, SIDES): those that praise each theme, and those that complain of it."""


@dataclass(frozen=True)
class Counts:
    groups: list[str]
    """`EVERYONE` alone if the reviews are not grouped."""
    periods: list[date]
    themes: list[str]
    group: NDArray
    period: NDArray
    """Each cell's places in `groups` and `periods`; the latter may be `UNDATED`."""
    rows: Tallies
    """Every row counts in these, which are the figures that are shown."""
    distinct: Tallies
    """Copies count once in these, which decide what is beyond chance."""

    @property
    def is_grouped(self) -> bool:
        return self.groups != [EVERYONE]

    @cached_property
    def dated(self) -> NDArray:
        """The numbers of the cells that have a period."""
        return np.flatnonzero(self.period != UNDATED)

    def cells(self, group: int | None = None, periods: range | None = None) -> NDArray:
        """The numbers of the cells in a group and in some periods; None means all."""
        cells = np.arange(len(self.group)) if group is None else self._cells_of[group]
        if periods is None:
            return cells
        return cells[(self.period[cells] >= periods.start) & (self.period[cells] < periods.stop)]

    def by_group(self, values: NDArray, cells: NDArray | None = None) -> NDArray:
        """The sums of (cells, ...) values, as (groups, ...)."""
        cells = self.cells() if cells is None else cells
        return sum_by(self.group[cells], values[cells], len(self.groups))

    def by_period(self, values: NDArray, group: int | None = None) -> NDArray:
        cells = self.cells(group, range(len(self.periods)))
        return sum_by(self.period[cells], values[cells], len(self.periods))

    @cached_property
    def _cells_of(self) -> list[NDArray]:
        ends = np.bincount(self.group, minlength=len(self.groups)).cumsum()
        return np.split(np.argsort(self.group, kind="stable"), ends[:-1])


class Contrast(NamedTuple):
    """Two rates within strata, such as after and before in each group: their hits and reviews."""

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
        """The first rate minus the other, as a weighted mean over the strata."""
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


def log_likelihood(k: NDArray, n: NDArray) -> NDArray:
    """Twice the binomial's, for k hits in n reviews, at the observed rate."""
    k, misses = np.maximum(k, 0), np.maximum(n - k, 0)
    return 2 * (xlogy(k, k) + xlogy(misses, misses) - xlogy(n, n))


def sum_by(keys: NDArray, values: NDArray, size: int) -> NDArray:
    """(size, ...): the sums of the rows of `values` that have each key."""
    ones = np.ones(len(keys), values.dtype)
    adder = sparse.csr_array((ones, (keys, np.arange(len(keys)))), shape=(size, len(keys)))
    rest = values.shape[1:]
    return (adder @ values.reshape(len(keys), int(np.prod(rest)))).reshape(size, *rest)
