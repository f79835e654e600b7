"""How many of a period's reviews should hold each sign, and the chance of as many as do.

A count is negative binomial. Its mean is the rate in earlier periods times this period's exposure,
so volume and an unfinished period do not matter. Its spread holds chance, what a short history
leaves unknown about the rate, and the wobble between periods.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc

from sdams_spark.alerts.alert import Kind
from sdams_spark.alerts.window import Window
from sdams_spark.model.linear import Vector

_RECENT_PERIODS = 7
_MAY_BE_CHANCE = 2
"""So many sightings in a part of the history are no reason to expect more than its whole has."""
_WOBBLE_PRIOR_WEIGHT = 30
_SPIKE_ROUNDS, _SPIKE_SIGMAS, _TO_KNOW_A_SPIKE = 3, 6, 5


class Nature(NamedTuple):
    """What is taken for granted about one kind of sign."""

    by_length: bool
    """Whether a review twice as long has twice the chance to hold it."""
    wobble: float
    """The least relative standard deviation of its odds between periods."""
    likeness: float
    """How many sightings it takes to believe that a group differs from the rest."""


NATURES: dict[Kind, Nature] = {
    "share": Nature(by_length=False, wobble=0.1, likeness=8),
    "theme": Nature(by_length=True, wobble=0.2, likeness=2),
    "phrase": Nature(by_length=True, wobble=0.2, likeness=0.5),
}


@dataclass(frozen=True)
class Forecast:
    """Each array has an entry for each sign."""

    counts: Vector
    expected: Vector
    chances: Vector
    """Of a count this high or higher."""
    rates: Vector
    """The long-run rate, for each unit of exposure."""
    sightings: Vector
    """How many earlier reviews that rate rests on."""


def forecast(
    window: Window, held: sparse.csr_array, nature: Nature, whole: Forecast | None = None
) -> Forecast:
    """`held` is (the window's reviews, signs). A group starts from the forecast of its `whole`."""
    exposures = window.weights * (window.lengths if nature.by_length else 1)
    is_judged = window.is_judged
    exposure, reviews = exposures[is_judged].sum(), window.weights[is_judged].sum()

    def tally(shares: NDArray) -> tuple[NDArray, NDArray]:
        return _by_period(window, held, exposures, shares * ~is_judged, nature.wobble)

    counts, sizes = tally(np.ones(len(is_judged)))
    if whole is None:
        sightings = counts.sum(axis=0) + 0.5  # Jeffreys' prior.
        rates = sightings / sizes.sum()
    else:
        prior = 1 / (1 / nature.likeness + 1 / whole.sightings)
        sightings = counts.sum(axis=0) + prior
        rates = sightings / (sizes.sum() + prior / whole.rates)
        rates = np.maximum(rates, counts.sum(axis=0) / max(sizes.sum(), 1))  # A word of its own.

    highest, behind = rates, sightings
    for shares in _like_the_judged(window, exposures):
        alike, size = (each.sum(axis=0) for each in tally(shares))
        own = (alike - _MAY_BE_CHANCE) / np.maximum(size, 1)
        highest, behind = np.maximum(highest, own), np.maximum(behind, alike)
    expected = np.minimum(highest * exposure, 0.99 * reviews)

    # A review holds a sign once at most, so a common sign varies less than a Poisson count.
    lacking, usual = np.maximum(1 - expected / reviews, 0.05), sizes * rates
    least = (nature.wobble * lacking) ** 2
    excess = ((counts - usual) ** 2 - usual * lacking).sum(axis=0)
    wobble = excess / ((usual**2).sum(axis=0) + _WOBBLE_PRIOR_WEIGHT)
    shape = 1 / (lacking / behind + np.maximum(wobble, least) * (1 + 1 / max(len(sizes), 1)))
    found = (window.weights * is_judged) @ held
    mean = expected / lacking
    chances = betainc(np.maximum(found / lacking, 1e-9), shape, mean / (mean + shape))
    return Forecast(found, expected, chances, rates, sightings)


def _like_the_judged(window: Window, exposures: Vector) -> list[NDArray]:
    """Weights that make history like the judged period: as recent, on its weekdays, in its groups.

    A rise must stand out against each, so neither a trend, a weekend nor a new mix is one.
    """
    is_judged = window.is_judged
    views: list[NDArray] = [
        window.ages <= _RECENT_PERIODS,
        np.isin(window.weekdays, window.weekdays[is_judged]),
    ]
    now, before = (np.bincount(window.groups, exposures * each) for each in (is_judged, ~is_judged))
    mix = (now / now.sum() / np.maximum(before / max(before.sum(), 1), 1e-9))[window.groups]
    if (earlier := mix[~is_judged]).any():
        views.append(mix * earlier.sum() / (earlier**2).sum())  # Worth as much as it is precise.
    return [view for view in views if not np.allclose(view[~is_judged], 1)]


def _by_period(
    window: Window, held: sparse.csr_array, exposures: Vector, shares: NDArray, wobble: float
) -> tuple[NDArray, NDArray]:
    """(periods, signs) of counts and (periods, 1) of exposures, for the periods that have any."""
    rows = np.flatnonzero(shares)
    ages, periods = np.unique(window.ages[rows], return_inverse=True)
    weights = ((window.weights * shares)[rows], (periods, rows))
    counts = (sparse.csr_array(weights, (len(ages), len(shares))) @ held).toarray()
    sizes = np.bincount(periods, (exposures * shares)[rows])[:, None]
    return _without_spikes(counts, sizes, wobble) if len(
        ages
    ) >= _TO_KNOW_A_SPIKE else counts, sizes


def _without_spikes(counts: NDArray, sizes: NDArray, wobble: float) -> NDArray:
    """A count far above the others is taken as usual, so one incident cannot hide the next."""
    order = np.argsort(counts / sizes, axis=0)
    middle = (sizes.ravel()[order].cumsum(axis=0) < sizes.sum() / 2).sum(axis=0, keepdims=True)
    rates = np.take_along_axis(counts / sizes, np.take_along_axis(order, middle, 0), 0)  # Median.
    for _ in range(_SPIKE_ROUNDS):
        usual = sizes * rates
        is_spike = counts > usual + _SPIKE_SIGMAS * np.sqrt(1 + usual + (wobble * usual) ** 2)
        rates = (counts * ~is_spike).sum(axis=0) / np.maximum((sizes * ~is_spike).sum(axis=0), 1e-9)
    return np.where(is_spike, sizes * rates, counts)
