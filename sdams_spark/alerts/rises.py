"""Tests every sign in a window's last period, overall and in each group."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.alert import Kind
from sdams_spark.alerts.forecast import NATURES, Forecast, forecast
from sdams_spark.alerts.window import NEGATIVE, Signs, Window

FEWEST_TEXTS = 4
_SUGGESTIVE = 0.002
"""A rise with this chance is no alert, but may be part of one."""
_LEAST_RATIO, _MOSTLY_PRAISE = 1.5, 0.6


@dataclass(frozen=True)
class Rise:
    """One sign that is commoner than expected, in one group or in all."""

    column: int
    kind: Kind
    group: int | None
    reviews: frozenset[int]
    """The judged ones that hold it, by their place in the window."""
    count: float
    expected: float
    chance: float
    threshold: float
    is_praise: bool

    @property
    def is_significant(self) -> bool:
        return self.chance <= self.threshold

    @property
    def ratio(self) -> float:
        return self.count / self.expected


def find_rises(
    window: Window, signs: Signs, named: Collection[int], false_alarms: float
) -> list[Rise]:
    """The least likely first. `named` has the groups that are watched, besides the whole.

    `false_alarms` is shared evenly among the kinds of sign, between the whole and the groups, and
    then among all of the signs and groups that could have been tested.
    """
    held, is_judged = signs.held[window.rows], window.is_judged
    present = np.bincount(window.groups[is_judged])
    groups = [int(each) for each in np.flatnonzero(present >= FEWEST_TEXTS) if each in named]
    groups = groups if len(np.unique(window.groups)) > 1 else []
    starts, seen = (NEGATIVE, 1, signs.first_phrase, held.shape[1]), held.sum(axis=0)
    seen_now, praised = held[is_judged].sum(axis=0), signs.praised[window.rows]
    rises = []
    for kind, start, end in zip(NATURES, starts, starts[1:], strict=False):
        columns = start + np.flatnonzero(seen_now[start:end] >= FEWEST_TEXTS)
        tests = (
            np.count_nonzero(seen[start:end] >= FEWEST_TEXTS) * len(NATURES) * (1 + bool(groups))
        )
        for group, column, rows, figures in _suggestive(window, held[:, columns], kind, groups):
            threshold = false_alarms / tests / (1 if group is None else len(groups))
            is_praise = praised[rows, columns[[column]]].mean() > _MOSTLY_PRAISE
            where = (int(columns[column]), kind, group, frozenset(rows.tolist()))
            rises.append(Rise(*where, *figures, threshold, is_praise))
    return sorted(rises, key=lambda rise: (rise.chance, -rise.count, min(rise.reviews)))


def forecast_in(window: Window, held: sparse.csr_array, kind: Kind, group: int | None) -> Forecast:
    nature = NATURES[kind]
    whole, rows = forecast(window, held, nature), window.groups == group
    return whole if group is None else forecast(window[rows], held[rows], nature, whole)


def _suggestive(
    window: Window, held: sparse.csr_array, kind: Kind, groups: list[int]
) -> Iterator[tuple[int | None, int, NDArray, tuple[float, float, float]]]:
    """The group, the column of `held`, its judged reviews, and (count, expected, chance)."""
    nature = NATURES[kind]
    whole = forecast(window, held, nature)
    for group in (None, *groups):
        rows = np.arange(held.shape[0]) if group is None else np.flatnonzero(window.groups == group)
        judged = rows[window.is_judged[rows]]
        now = held[judged].tocsc()
        columns = np.flatnonzero(np.diff(now.indptr) >= FEWEST_TEXTS)
        found = Forecast(*(getattr(whole, each.name)[columns] for each in fields(whole)))
        if group is not None and len(columns):
            found = forecast(window[rows], held[rows][:, columns], nature, found)
        is_large = (found.counts >= _LEAST_RATIO * found.expected) | (kind == "share")
        is_large &= found.counts >= FEWEST_TEXTS
        for at in np.flatnonzero(is_large & (found.chances <= _SUGGESTIVE)):
            holders = judged[now[:, [columns[at]]].indices]
            if len(np.unique(window.keys[holders])) >= FEWEST_TEXTS:
                figures = (found.counts[at], found.expected[at], found.chances[at])
                yield group, columns[at], holders, figures
