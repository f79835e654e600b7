"""Corpora with known truths, for the statistics behind `insights`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from sdams_spark.reviews.periods import next_period
from sdams_spark.stats.counts import COMPLAINT, Counts, Tallies


@dataclass(frozen=True)
class Trouble:
    """In these months, this share of reviews turn negative, and complain of the theme if any."""

    months: range
    share: float
    theme: int | None = None
    group: int | None = None
    is_gradual: bool = False
    """Whether it grows from nothing to that share over those months."""


def simulated_counts(
    seed: int,
    *troubles: Trouble,
    groups: int = 4,
    months: int = 12,
    themes: int = 20,
    reviews: float = 60,
    sigma: float = 0.0,
    copies: int = 1,
    turnover: bool = False,
) -> Counts:
    """Groups of different moods, with so many `reviews` each a month.

    `sigma` moves the log-odds of each month, of each group in it, and of each theme. The `copies`
    are not known to be such. With `turnover`, every other group is there for only a while.
    """
    rng = np.random.default_rng(seed)
    group, month = np.indices((groups, months)).reshape(2, -1)
    if turnover:
        first, last = np.sort(rng.integers(months, size=(2, groups)), axis=0)
        is_there = (group % 2 == 0) | ((month >= first[group]) & (month <= last[group]))
        group, month = group[is_there], month[is_there]

    def varied(usual: NDArray) -> NDArray:
        common = rng.normal(0, sigma, (months, *usual.shape[1:]))[month]
        return expit(logit(usual[group]) + common + rng.normal(0, sigma, common.shape))

    n = rng.poisson(reviews, len(group)) + 1
    calm, said = n.copy(), np.zeros((len(n), themes, 2), int)
    mute = np.zeros(len(n), int)
    for trouble in troubles:
        is_hit = np.isin(month, trouble.months) & (
            trouble.group in (None,) or group == trouble.group
        )
        grown = np.interp(month, [trouble.months.start, trouble.months[-1]], [0, 1])
        turned = rng.binomial(calm, trouble.share * is_hit * (grown if trouble.is_gradual else 1))
        calm -= turned
        if trouble.theme is not None:
            said[:, trouble.theme, COMPLAINT] += turned
            mute += turned
    positive = rng.binomial(calm, varied(rng.uniform(0.5, 0.85, groups)))
    rates = np.geomspace(0.25, 0.02, themes)[:, None] * rng.uniform(0.6, 1.4, (groups, themes, 2))
    said += rng.binomial(np.c_[positive, n - positive - mute][:, None], varied(rates))

    tallies = Tallies(*(each * copies for each in (n, n, positive, said)))
    return Counts(
        [f"Group {number}" for number in range(groups)] if groups > 1 else [""],
        [next_period(date(2021, 1, 1), "month", number) for number in range(months)],
        [f"theme {number}" for number in range(themes)],
        group,
        month,
        tallies,
        tallies,
    )


def simulated_outcomes(
    seed: int, reviews: int, is_linear: bool
) -> tuple[NDArray, NDArray, NDArray]:
    """What reviews say, their outcomes, and each theme's true impact.

    The first two themes mostly come together, as do the next two. Only one of a pair matters.
    """
    rng = np.random.default_rng(seed)
    costs = np.array([1.0, 0, 0, 0.7, 0.5, 0.3, 0.15, 0])
    link: Callable[[NDArray], NDArray] = (
        (lambda harm: 0.9 - 0.3 * harm) if is_linear else (lambda harm: expit(2 - 3 * harm))
    )

    def complaints(count: int) -> NDArray:
        found = rng.random((count, 8)) < [0.15, 0.03, 0.2, 0.02, 0.1, 0.25, 0.05, 0.1]
        found[:, [1, 3]] |= found[:, [0, 2]] & (rng.random((count, 2)) < 0.7)
        return found

    many, found = complaints(100_000), complaints(reviews)
    harm = (many @ costs)[:, None]
    truth = (link(harm - many * costs) - link(harm)).mean(axis=0)
    said = np.stack([rng.random(found.shape) < 0.1, found], axis=2)
    return said, (rng.random(reviews) < link(found @ costs)).astype(float), truth
