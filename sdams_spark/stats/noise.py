"""How far a count strays by chance. The page's changes, its groups and the alerts all use this.

Of n reviews with a rate p, the number that have some feature has the variance

    n p (1 - p) * (scale + sigma^2 * n p (1 - p))

This is an overdispersed binomial (Williams 1982). `sigma` is the standard deviation of a period's
log-odds, which no number of reviews averages away. `scale` is above 1 if reviews come in copies.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

from sdams_spark.stats.counts import Counts

_PRIOR_PERIODS = 5
"""A prior sigma counts as much as so many periods of a series."""
_OUTLIER = 3.0**2
"""Squared residuals are winsorised here, so that a real change is not taken for noise."""
_ROUNDS, _MAX_PAIRS, _FEWEST_PAIRS, _LEAST_SIGMA = 6, 5000, 100, 0.04


class Noise(NamedTuple):
    """`sigma` and `periods` may be arrays, with an entry for each series."""

    scale: float = 1.0
    sigma: NDArray | float = 0.1
    """In log-odds. At a rate of 70%, a sigma of 0.1 is about two percentage points."""
    periods: NDArray | float = _PRIOR_PERIODS
    """The degrees of freedom with which `sigma` is known."""

    def inflation(self, n: ArrayLike, rate: ArrayLike) -> NDArray:
        """A count's variance over the binomial's."""
        return self.scale + self.sigma**2 * np.multiply(n, rate) * np.subtract(1, rate)

    def fitted(self, squares: NDArray, variances: NDArray) -> "Noise":
        """Each series' own sigma, shrunk towards this one, by reweighted moments.

        Both are (periods, series): squared Pearson residuals, and binomial variances.
        """
        extra = prior = np.square(self.sigma)
        for _ in range(_ROUNDS):
            inflation = self.scale + extra * variances
            excess = np.minimum(squares, _OUTLIER * inflation) - self.scale
            weights = extra**2 * variances / inflation**2
            periods = self.periods + (weights * variances).sum(axis=0)
            extra = (self.periods * prior + (weights * excess).sum(axis=0)) / periods
            extra = np.maximum(extra, _LEAST_SIGMA**2)
        return Noise(self.scale, np.sqrt(extra), periods)

    def upper_tail(self, count: NDArray, n: float, rate: NDArray, rate_error: NDArray) -> NDArray:
        """The chance of `count` or more, by the negative binomial that has this variance.

        `rate_error` is the squared relative error of `rate`, which is an estimate.
        """
        unit = self.scale * np.maximum(1 - rate, 0.05)
        shape = 1 / (rate_error + (self.sigma * unit / self.scale) ** 2)
        mean = n * rate / unit
        return betainc(np.maximum(count / unit, 1e-9), shape, mean / (mean + shape))


def successive_residuals(hits: NDArray, totals: NDArray) -> tuple[NDArray, NDArray]:
    """What `Noise.fitted` takes, from (2, ...) counts in neighbouring periods.

    A trend or a step hardly touches their differences, but inflates residuals from a mean.
    """
    both, inverse = totals.sum(axis=0), (1 / totals).sum(axis=0)
    rate = hits.sum(axis=0) / both
    usual = hits.sum(axis=(0, 1)) / np.maximum(both.sum(axis=0), 1)
    variance = rate * (1 - rate) * inverse * both / np.maximum(both - 1, 1)
    squares = (hits[1] / totals[1] - hits[0] / totals[0]) ** 2 / np.maximum(variance, 1e-12)
    return squares, usual * (1 - usual) * 2 / inverse * (variance > 0)


def noise_of(counts: Counts, themes: bool = False) -> Noise:
    """That of the positive share, or of the themes, in one group and period, pooled over all."""
    tallies, pairs = counts.distinct, _neighbours(counts)
    said = tallies.said[pairs].reshape(*pairs.shape, 2 * len(counts.themes))
    squares, variances = successive_residuals(said, tallies.reviews[pairs][..., None])
    squares, variances = squares[variances > 0], variances[variances > 0]
    noise = Noise()
    for _ in range(_ROUNDS if len(squares) >= _FEWEST_PAIRS else 0):  # Rare themes show the scale.
        noise = Noise(noise.scale).fitted(squares, variances)
        inflation = noise.scale + noise.sigma**2 * variances
        excess = np.minimum(squares, 2 * _OUTLIER * inflation) - inflation
        noise = Noise(max(noise.scale + np.average(excess, weights=inflation**-2), 1), noise.sigma)
    if themes:
        return noise
    pairs = pairs[:, tallies.judged[pairs].all(axis=0)]
    residuals = successive_residuals(tallies.positive[pairs], tallies.judged[pairs])
    return Noise(noise.scale, Noise(noise.scale).fitted(*residuals).sigma)


def _neighbours(counts: Counts) -> NDArray:
    """(2, pairs): a group's cell in one period, and in the next in which it has reviews."""
    cells = counts.dated[counts.distinct.reviews[counts.dated] > 0]
    cells = cells[np.lexsort((counts.period[cells], counts.group[cells]))]
    pairs = np.array([cells[:-1], cells[1:]])[:, np.diff(counts.group[cells]) == 0]
    return pairs[:, :: 1 + pairs.shape[1] // _MAX_PAIRS]
