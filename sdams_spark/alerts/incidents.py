"""Finds the incidents in a window's last period.

Every feature is tested, overall and in each group (`find_rises`). The rises that are in the same
reviews are one incident (`find_incidents`), which is then counted and placed (`extent_of`).
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc

from sdams_spark.alerts.alert import Kind
from sdams_spark.alerts.features import Features
from sdams_spark.alerts.forecast import Forecast, Window, forecast

_FEWEST_TEXTS = 5
_SUGGESTIVE = 0.002
"""A rise with this p-value is no alert, but may be part of one."""
_LEAST_RATIO, _MOSTLY_PRAISE = 1.5, 0.6
_SPECIFIC = 3
"""A phrase that is this many times as common as usual shows which reviews are in an incident."""
_NEARLY_NEW = 10
_OVERLAP, _EXPLAINED, _WITHIN_THEME, _MAIN, _NAMED = 0.3, 0.3, 0.8, 0.25, 25
_CONCENTRATED, _UNLIKELY = 1.25, 0.005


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
    """The rises by p-value, but none that is mostly praise. `named` has the groups to watch.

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


@dataclass(eq=False)
class Incident:
    rises: list[Rise]
    """Those that mark its reviews. The first is the least likely."""
    reviews: set[int]
    effects: list[Rise] = field(default_factory=list)
    """The wider rises that it accounts for, such as that of negative reviews."""

    @classmethod
    def of(cls, rise: Rise) -> "Incident":
        return cls([rise], set(rise.reviews))

    def __or__(self, other: "Incident") -> "Incident":
        return Incident(self.rises + other.rises, self.reviews | other.reviews, self.effects)

    @property
    def lead(self) -> Rise:
        """The rise that names it: a rising theme that covers the first rise, or else that one."""
        first = self.rises[0]
        themes = (each for each in self.rises if each.kind == "theme" and each.is_significant)
        enough = _WITHIN_THEME * len(first.reviews)
        return next((each for each in themes if len(each.reviews & first.reviews) >= enough), first)

    @property
    def main(self) -> list[Rise]:
        """The lead, and the other rises that have a good part of its reviews."""
        enough = _MAIN * len(self.reviews)
        return [self.lead, *(each for each in self.rises if len(each.reviews) >= enough)]

    @property
    def worth_naming(self) -> list[Rise]:
        main, rises = self.main, (self.lead, *self.rises, *self.effects)
        return [each for each in rises if each.is_significant or each in main][:_NAMED]

    @property
    def columns(self) -> list[int]:
        """A review with any of these features is counted as the incident's."""
        if self.lead.kind != "phrase":
            return [self.lead.column]
        least = min(self.lead.ratio / 2, _NEARLY_NEW)  # A vaguer one would add ordinary reviews.
        phrases = (each for each in self.rises if each.kind == "phrase" and each.ratio >= least)
        return list(dict.fromkeys(each.column for each in phrases))


def find_incidents(rises: Sequence[Rise], judged: int) -> list[Incident]:
    """Groups the rises, which are sorted by p-value. `judged` is the period's number of reviews."""
    incidents: list[Incident] = []
    for alone in map(Incident.of, filter(_is_specific, rises)):
        hosts = (at for at, each in enumerate(incidents) if _are_one(each, alone, judged))
        if (at := next(hosts, None)) is not None:
            incidents[at] |= alone
        elif alone.lead.is_significant:
            incidents.append(alone)
    while pair := next((p for p in combinations(incidents, 2) if _are_one(*p, judged)), None):
        incidents[incidents.index(pair[0])] |= pair[1]
        incidents.remove(pair[1])

    wide = (each for each in rises if not _is_specific(each))
    for rise in sorted(wide, key=lambda each: each.kind != "share"):
        if cause := next((each for each in incidents if _explains(each, rise)), None):
            cause.effects.append(rise)
        elif rise.is_significant:
            incidents.append(Incident.of(rise))
    return sorted(incidents, key=lambda each: each.rises[0].p_value)


def _is_specific(rise: Rise) -> bool:
    return rise.kind == "theme" or (rise.kind == "phrase" and rise.ratio >= _SPECIFIC)


def _are_one(one: Incident, other: Incident, judged: int) -> bool:
    """Whether a good part of the smaller is in the larger, beyond what chance puts there."""
    if other.rises[0].column in (each.column for each in one.rises):
        return True
    smaller, larger = sorted(map(len, (one.reviews, other.reviews)))
    shared = len(one.reviews & other.reviews)
    by_chance = larger / judged
    return shared > 1 and shared / smaller - by_chance >= _OVERLAP * (1 - by_chance)


def _explains(incident: Incident, rise: Rise) -> bool:
    excess = min(len(rise.reviews) * (1 - 1 / rise.ratio), 2 * len(incident.reviews))
    is_same = incident.rises[0].column == rise.column
    return is_same or len(rise.reviews & incident.reviews) >= _EXPLAINED * excess


class Extent(NamedTuple):
    """An incident's size in its group, or else overall. Counts are of the sample, with copies."""

    incident: Incident
    window: Window
    group: int | None
    rows: NDArray[np.intp]
    """Its reviews, by their place in the window."""
    reviews: float
    expected: float
    among: float
    places: dict[int, float]
    """The groups that clearly have more of it than their size accounts for, the most first."""
    excess: float
    """The reviews beyond those expected, without copies."""

    @property
    def size(self) -> float:
        return self.excess / self.window.weights[self.window.is_judged].sum()

    def continues(self, earlier: "Extent") -> bool:
        """Whether it is in the same place, and either's lead is a main feature of the other."""
        now, then = self.incident, earlier.incident
        had, has = ({e.column for e in own} for own in ([*then.main, *then.effects], now.main))
        is_alike = now.lead.column in had or then.lead.column in has
        return is_alike and len({self.group, earlier.group} - {None}) < 2


def extent_of(incident: Incident, window: Window, features: Features) -> Extent:
    """It is in the group where it stands out most, unless the others together have it too."""
    # Two features: having any of the incident's, and having its lead.
    any_of = [features.matrix[:, x].sum(axis=1) for x in (incident.columns, [incident.lead.column])]
    matrix, kind = sparse.csr_array(np.minimum(any_of, 1).T[window.rows]), incident.lead.kind
    rises = (each for each in (*incident.rises, *incident.effects) if each.is_significant)
    group = next((each.group for each in rises if each.group is not None), None)
    found, is_in = forecast(window, matrix, kind), window.groups == group
    if group is not None and window[~is_in].can_be_judged:
        elsewhere = forecast(window[~is_in], matrix[~is_in], kind)
        group = None if elsewhere.p_values.min() <= _UNLIKELY else group
    if group is not None:
        found = forecast(window[is_in], matrix[is_in], kind, found)
    is_among = window.is_judged & (group is None or is_in)
    has_it = is_among & (matrix.toarray()[:, 0] > 0)
    counts = np.bincount(window.groups, window.reviews * has_it)
    tested = (np.bincount(window.groups, window.weights * each) for each in (has_it, is_among))
    places = {int(at): counts[at] for at in sorted(_crowded(*tested), key=lambda at: -counts[at])}
    among, excess = window.reviews[is_among].sum(), found.counts[0] - found.expected[0]
    expected = found.expected[0] * among / window.weights[is_among].sum()
    rows = np.flatnonzero(has_it)
    return Extent(incident, window, group, rows, counts.sum(), expected, among, places, excess)


def _crowded(counts: NDArray, volumes: NDArray) -> NDArray:
    """The groups with clearly more than their share of the counts, by the binomial's tail."""
    shares, total = volumes / volumes.sum(), counts.sum()
    p_values = betainc(np.maximum(counts, 1e-9), total - counts + 1, shares)
    is_clear = p_values * np.count_nonzero(volumes) <= _UNLIKELY
    return np.flatnonzero(is_clear & (counts > _CONCENTRATED * shares * total))
