"""One domain's counts, by cell: the reviews of one group in one period."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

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


def sum_by(keys: NDArray, values: NDArray, size: int) -> NDArray:
    """(size, ...): the sums of the rows of `values` that have each key."""
    ones = np.ones(len(keys), values.dtype)
    adder = sparse.csr_array((ones, (keys, np.arange(len(keys)))), shape=(size, len(keys)))
    rest = values.shape[1:]
    return (adder @ values.reshape(len(keys), int(np.prod(rest)))).reshape(size, *rest)
