"""How many of a period's reviews should have each feature, and the chance of as many as do.

The mean is the rate in earlier periods times this period's exposure, so volume and an unfinished
period do not matter. The spread is that of `stats.noise`, and of a rate from a short history.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.alerts.alert import Kind
from sdams_spark.model.linear import Vector
from sdams_spark.stats.noise import Noise

_RECENT_PERIODS, _NEAR_COPIES_COUNT_AS = 7, 3
_MAY_BE_CHANCE = 2
"""Subtracted from the count in a part of the history, so that chance does not raise its rate."""
_OUTLIER_ROUNDS, _OUTLIER_SIGMAS, _PERIODS_TO_KNOW_OUTLIERS = 3, 6, 5


@dataclass(frozen=True)
class Window:
    """The reviews of the judged period and of its history. Each array has an entry for each."""

    rows: NDArray[np.intp]
    """Its row in `Features`."""
    ages: NDArray[np.intp]
    """How many periods before the judged one it is from."""
    weekdays: NDArray[np.intp]
    groups: NDArray[np.intp]
    wordings: NDArray[np.int64]
    lengths: Vector
    """Its number of phrases, and at least 1."""
    reviews: Vector
    """How many rows of the sample it stands for. These are the counts that are told."""
    weights: Vector
    """What it counts as in the tests, where copies count once."""

    def __getitem__(self, chosen: NDArray) -> "Window":
        return Window(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @cached_property
    def is_judged(self) -> NDArray[np.bool_]:
        return self.ages == 0

    @property
    def can_be_judged(self) -> bool:
        return bool(self.is_judged.any() and not self.is_judged.all())

    def without_copies(self, can_be_copy: NDArray[np.bool_]) -> "Window":
        """A long wording counts once in a period.

        A short text is nobody's copy, unless the long ones show that the period was exported twice.
        """
        long = pd.DataFrame({"age": self.ages, "wording": self.wordings, "n": self.reviews})
        alike = long[can_be_copy].groupby(["age", "wording"])["n"]
        usual = alike.sum().groupby("age").median()
        copies = usual.reindex(self.ages, fill_value=1).to_numpy(float, copy=True)
        copies[can_be_copy] = alike.transform("sum")
        return replace(self, weights=self.reviews / copies)

    def without_near_copies(self, is_compared: NDArray[np.bool_], sources: NDArray) -> "Window":
        """Near copies of one text are often spam, so together they count as only a few reviews."""
        weights = self.weights.copy()
        sizes = np.bincount(sources, weights[is_compared])[sources]
        weights[is_compared] *= np.minimum(_NEAR_COPIES_COUNT_AS / sizes, 1)
        return replace(self, weights=weights)


class _Prior(NamedTuple):
    by_length: bool
    """Whether a review twice as long has twice the chance to have the feature."""
    noise: Noise
    """The least that is assumed."""
    pseudo_count: float
    """How many reviews it takes to believe that a group's rate differs from the whole's."""


_PRIORS: dict[Kind, _Prior] = {
    "share": _Prior(by_length=False, noise=Noise(sigma=0.1), pseudo_count=8),
    "theme": _Prior(by_length=True, noise=Noise(sigma=0.2), pseudo_count=2),
    "phrase": _Prior(by_length=True, noise=Noise(sigma=0.2), pseudo_count=0.5),
}


class Forecast(NamedTuple):
    """Each array has an entry for each feature."""

    counts: Vector
    expected: Vector
    p_values: Vector
    rates: Vector
    """The long-run rate, for each unit of exposure."""
    support: Vector
    """How many earlier reviews that rate rests on."""


def forecast(
    window: Window, matrix: sparse.csr_array, kind: Kind, whole: Forecast | None = None
) -> Forecast:
    """`matrix` is (the window's reviews, features). A group is shrunk towards its `whole`."""
    prior, is_judged = _PRIORS[kind], window.is_judged
    exposures = window.weights * (window.lengths if prior.by_length else 1)
    exposure, reviews = exposures[is_judged].sum(), window.weights[is_judged].sum()

    def history(shares: NDArray) -> tuple[NDArray, NDArray]:
        """(periods, features) of counts and (periods, 1) of exposures, with reviews so weighted."""
        rows = np.flatnonzero(shares * ~is_judged)
        ages, periods = np.unique(window.ages[rows], return_inverse=True)
        weights = ((window.weights * shares)[rows], (periods, rows))
        counts = (sparse.csr_array(weights, (len(ages), len(shares))) @ matrix).toarray()
        sizes = np.bincount(periods, (exposures * shares)[rows])[:, None]
        return _without_outliers(counts, sizes, prior.noise), sizes

    counts, sizes = history(np.ones(len(is_judged)))
    if whole is None:
        support = counts.sum(axis=0) + 0.5  # Jeffreys' prior.
        rates = support / sizes.sum()
    else:
        pseudo_count = 1 / (1 / prior.pseudo_count + 1 / whole.support)
        support = counts.sum(axis=0) + pseudo_count
        rates = support / (sizes.sum() + pseudo_count / whole.rates)
        rates = np.maximum(rates, counts.sum(axis=0) / max(sizes.sum(), 1))  # Never below its own.

    highest, behind = rates, support
    for shares in _like_the_judged(window, exposures):
        alike, size = (each.sum(axis=0) for each in history(shares))
        own = (alike - _MAY_BE_CHANCE) / np.maximum(size, 1)
        highest, behind = np.maximum(highest, own), np.maximum(behind, alike)
    rate = np.minimum(highest * exposure / reviews, 0.99)

    variances = sizes * rates * (1 - rate)
    fitted = prior.noise.fitted((counts - sizes * rates) ** 2 / variances, variances)
    noise = Noise(sigma=np.maximum(fitted.sigma, prior.noise.sigma))
    rate_error = (1 - rate) / behind + (noise.sigma * (1 - rate)) ** 2 / max(len(sizes), 1)
    found = (window.weights * is_judged) @ matrix
    p_values = noise.upper_tail(found, reviews, rate, rate_error)
    return Forecast(found, rate * reviews, p_values, rates, support)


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
        views.append(mix * earlier.sum() / (earlier**2).sum())  # Scaled to its effective size.
    return [view for view in views if not np.allclose(view[~is_judged], 1)]


def _without_outliers(counts: NDArray, sizes: NDArray, noise: Noise) -> NDArray:
    """A count far above the others is taken as usual, so one incident cannot hide the next."""
    if len(sizes) < _PERIODS_TO_KNOW_OUTLIERS:
        return counts
    rates = np.quantile(counts / sizes, 0.5, 0, method="inverted_cdf", weights=sizes.ravel())
    for _ in range(_OUTLIER_ROUNDS):
        usual = sizes * rates
        variance = 1 + usual + (noise.sigma * usual) ** 2
        is_usual = counts <= usual + _OUTLIER_SIGMAS * np.sqrt(variance)
        rates = (counts * is_usual).sum(axis=0) / np.maximum((sizes * is_usual).sum(axis=0), 1e-9)
    return np.where(is_usual, counts, sizes * rates)
