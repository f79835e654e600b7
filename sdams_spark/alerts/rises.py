"""Tests every feature in a window's last period, overall and in each group."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.alert import Kind
from sdams_spark.alerts.features import Features
from sdams_spark.alerts.forecast import Forecast, forecast
from sdams_spark.alerts.window import Window

_FEWEST_TEXTS = 5
_SUGGESTIVE = 0.002
"""A rise with this p-value is no alert, but may be part of one."""
_LEAST_RATIO, _MOSTLY_PRAISE = 1.5, 0.6


@dataclass(frozen=True)
class Rise:
    """One feature that is commoner than expected, in one group or in all."""

    column: int
    kind: Kind
    group: int | None
    reviews: frozenset[int]
    """The judged ones that have it, by their place in the window."""
    ratio: float
    """Their count over that expected."""
    p_value: float
    is_significant: bool
    name: str = ""
    is_vague: bool = False
    """Whether its words name no subject."""


def find_rises(
    window: Window, features: Features, named: Collection[int], false_alarms: float
) -> list[Rise]:
    """The least likely first, without praise. `named` has the groups that are watched.

    `false_alarms` is shared evenly among the kinds of feature, between the whole and the groups,
    and then among all of the features and groups that could have been tested (Bonferroni).
    """
    matrix, praised = features.matrix[window.rows], features.praised[window.rows]
    present = np.bincount(window.groups[window.is_judged], window.weights[window.is_judged])
    groups = [int(each) for each in np.flatnonzero(present >= _FEWEST_TEXTS) if each in named]
    groups = groups if len(np.unique(window.groups)) > 1 else []
    seen, seen_now = window.weights @ matrix, (window.weights * window.is_judged) @ matrix
    kinds: dict[Kind, NDArray] = {
        "share": np.arange(1),
        "theme": np.arange(1, features.first_phrase),
        "phrase": np.arange(features.first_phrase, matrix.shape[1]),
    }
    rises = []
    for kind, own in kinds.items():
        tests = np.count_nonzero(seen[own] >= _FEWEST_TEXTS) * len(kinds) * (1 + bool(groups))
        columns = own[seen_now[own] >= _FEWEST_TEXTS]
        for group, at, rows, ratio, p in _suggestive(window, matrix[:, columns], kind, groups):
            is_significant = bool(p * tests * (1 if group is None else len(groups)) <= false_alarms)
            if praised[rows, columns[[at]]].mean() <= _MOSTLY_PRAISE:
                reviews = frozenset(rows.tolist())
                rises.append(Rise(int(columns[at]), kind, group, reviews, ratio, p, is_significant))
    return sorted(rises, key=lambda rise: (rise.p_value, -len(rise.reviews), min(rise.reviews)))


def _suggestive(
    window: Window, matrix: sparse.csr_array, kind: Kind, groups: list[int]
) -> Iterator[tuple[int | None, int, NDArray, float, float]]:
    """The group, the column of `matrix`, its judged reviews, their ratio and its p-value."""
    whole = forecast(window, matrix, kind)
    for group in (None, *groups):
        rows = np.flatnonzero((window.groups == group) | (group is None))
        judged = rows[window.is_judged[rows]]
        now = matrix[judged].tocsc()
        columns = np.flatnonzero(window.weights[judged] @ now >= _FEWEST_TEXTS)
        found = Forecast(*(each[columns] for each in whole))
        if group is not None and len(columns):
            found = forecast(window[rows], matrix[rows][:, columns], kind, found)
        ratios = found.counts / found.expected
        is_large = (ratios >= _LEAST_RATIO) | (kind == "share")
        for at in np.flatnonzero(is_large & (found.p_values <= _SUGGESTIVE)):
            reviews = judged[now[:, [columns[at]]].indices]
            if kind != "phrase" or len(np.unique(window.wordings[reviews])) >= _FEWEST_TEXTS:
                yield group, columns[at], reviews, ratios[at], found.p_values[at]
