"""How large an incident is, and where it is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc

from sdams_spark.alerts.features import Features
from sdams_spark.alerts.forecast import forecast_in
from sdams_spark.alerts.incidents import Incident
from sdams_spark.alerts.window import Window

_CONCENTRATED, _UNLIKELY = 1.25, 0.005


class Extent(NamedTuple):
    """In the incident's one group, or else in the whole. Counts are plain ones, of the sample."""

    group: int | None
    rows: NDArray[np.intp]
    """Its reviews, by their place in the window."""
    reviews: float
    expected: float
    among: float
    places: list[tuple[int, float]]
    """The groups that clearly have more of a wide incident than their size accounts for."""
    excess: float
    """The reviews beyond those expected, without copies."""


def extent_of(incident: Incident, window: Window, features: Features) -> Extent:
    any_of = [features.matrix[:, x].sum(axis=1) for x in (incident.columns, [incident.lead.column])]
    matrix = sparse.csr_array(np.minimum(any_of, 1).T[window.rows])
    group = _only_group(incident, window, matrix)
    found = forecast_in(window, matrix, incident.lead.kind, group)
    is_among = window.is_judged & (group is None or window.groups == group)
    has_it = is_among & (matrix.toarray()[:, 0] > 0)
    counts = np.bincount(window.groups, window.reviews * has_it)
    places = _places(*(np.bincount(window.groups, window.weights * x) for x in (has_it, is_among)))
    among = window.reviews[is_among].sum()
    return Extent(
        group,
        np.flatnonzero(has_it),
        counts.sum(),
        found.expected[0] * among / window.weights[is_among].sum(),
        among,
        sorted(((int(at), float(counts[at])) for at in places), key=lambda place: -place[1]),
        found.counts[0] - found.expected[0],
    )


def _only_group(incident: Incident, window: Window, matrix: sparse.csr_array) -> int | None:
    """The group in which it stands out most, unless the others together have more of it too."""
    rises = (each for each in (*incident.rises, *incident.effects) if each.is_significant)
    group = next((each.group for each in rises if each.group is not None), None)
    is_other = window.groups != group
    if group is None or not window[is_other].can_be_judged:
        return group
    elsewhere = forecast_in(window[is_other], matrix[is_other], incident.lead.kind, None)
    return None if elsewhere.p_values.min() <= _UNLIKELY else group


def _places(counts: NDArray, volumes: NDArray) -> NDArray:
    shares, total = volumes / volumes.sum(), counts.sum()
    p_values = betainc(np.maximum(counts, 1e-9), total - counts + 1, shares)  # The binomial tail.
    is_clear = p_values * np.count_nonzero(volumes) <= _UNLIKELY
    return np.flatnonzero(is_clear & (counts > _CONCENTRATED * shares * total))
