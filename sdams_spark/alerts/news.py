"""How large each incident is, where it is, and whether it has been told before."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc

from sdams_spark.alerts.incidents import Incident, find_incidents
from sdams_spark.alerts.rises import FEWEST_TEXTS, Rise, forecast_in
from sdams_spark.alerts.schedule import REMEMBERED_PERIODS
from sdams_spark.alerts.window import Signs, Window

_MUCH_WORSE, _HANDFUL, _CONCENTRATED, _UNLIKELY = 2, 12, 1.25, 0.005


@dataclass(frozen=True)
class Extent:
    """An incident's size, in its one group or else in the whole."""

    group: int | None
    reviews: NDArray[np.intp]
    """The judged ones, by their place in the window."""
    count: float
    expected: float
    among: float
    places: list[tuple[int, float]]
    """The groups that clearly have more of a wide incident than their size accounts for."""


def new_incidents(
    rises: Sequence[Rise], window: Window, signs: Signs
) -> list[tuple[Incident, Extent]]:
    """Those that have not been told, the least likely first.

    Incidents are rare, so a handful of reviews in other new words, in the same period and place,
    are taken for the same one.
    """
    news, hosts = [], dict[int | None, Incident]()
    for incident in find_incidents(rises, int(window.is_judged.sum())):
        extent, kind = _extent(incident, window, signs), incident.lead.kind
        if _was_told(incident, extent, window, signs):
            continue
        if kind == "phrase" and extent.count - extent.expected < _HANDFUL and extent.group in hosts:
            hosts[extent.group].absorb(incident)
        else:
            news.append(incident)
            if kind != "share":
                hosts.setdefault(extent.group, incident)
    return [(incident, _extent(incident, window, signs)) for incident in news]


def _extent(incident: Incident, window: Window, signs: Signs) -> Extent:
    held, lead = (
        _any_of(each, window, signs) for each in (incident.columns, [incident.lead.column])
    )
    group = _only_group(incident, window, sparse.hstack([held, lead], "csr"))
    found, weights = forecast_in(window, held, incident.lead.kind, group), _judged_in(window, group)
    counts = weights * held.toarray().ravel()
    places = _places(*(np.bincount(window.groups, each) for each in (counts, weights)))
    return Extent(
        group, np.flatnonzero(counts), counts.sum(), found.expected[0], weights.sum(), places
    )


def _only_group(incident: Incident, window: Window, held: sparse.csr_array) -> int | None:
    """The group in which it stands out most, unless the others together have more of it too."""
    rises = (*incident.rises, *incident.effects)
    group = next(
        (each.group for each in rises if each.group is not None and each.is_significant), None
    )
    is_other = window.groups != group
    if group is None or not window[is_other].can_be_judged:
        return group
    elsewhere = forecast_in(window[is_other], held[is_other], incident.lead.kind, None)
    return None if elsewhere.chances.min() <= _UNLIKELY else group


def _places(counts: NDArray, volumes: NDArray) -> list[tuple[int, float]]:
    shares, total = volumes / volumes.sum(), counts.sum()
    chances = betainc(np.maximum(counts, 1e-9), total - counts + 1, shares)  # The binomial tail.
    is_clear = chances * np.count_nonzero(volumes) <= _UNLIKELY
    places = np.flatnonzero(is_clear & (counts > _CONCENTRATED * shares * total))
    return sorted(((int(at), counts[at]) for at in places), key=lambda place: -place[1])


def _was_told(incident: Incident, extent: Extent, window: Window, signs: Signs) -> bool:
    """Whether it stood out in the last periods too, and is not much worse than when it was told."""
    told = 0.0
    for then in map(window.earlier, range(REMEMBERED_PERIODS, 0, -1)):
        if then.can_be_judged:
            weights = _judged_in(then, extent.group)
            rate = (weights @ _any_of(incident.columns, then, signs))[0] / max(weights.sum(), 1)
            if rate >= _MUCH_WORSE * told and _stood_out(incident.main, then, signs):
                told = rate
    return extent.count / extent.among < _MUCH_WORSE * told


def _stood_out(rises: Sequence[Rise], window: Window, signs: Signs) -> bool:
    for kind, group in dict.fromkeys((each.kind, each.group) for each in rises):
        own = [each for each in rises if (each.kind, each.group) == (kind, group)]
        if _judged_in(window, group).any():
            held = signs.held[:, [each.column for each in own]][window.rows]
            found = forecast_in(window, held, kind, group)
            if ((found.chances <= own[0].threshold) & (found.counts >= FEWEST_TEXTS)).any():
                return True
    return False


def _judged_in(window: Window, group: int | None) -> NDArray:
    """The weights of the group's judged reviews, and 0 for the others."""
    return window.weights * window.is_judged * (group is None or window.groups == group)


def _any_of(columns: list[int], window: Window, signs: Signs) -> sparse.csr_array:
    """(the window's reviews, 1)."""
    counts = signs.held[:, columns].sum(axis=1)[window.rows]
    return sparse.csr_array(np.minimum(counts, 1)[:, None])
