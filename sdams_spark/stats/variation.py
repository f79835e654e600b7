"""How much a domain's counts vary from one period to the next, beyond the luck of the draw."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.stats.counts import Counts

_MIN_STEPS, _MAX_PAIRS = 100, 5000
_OUTLIER, _LARGE_COUNT = 25, 30


class Variation(NamedTuple):
    """A count's variance is `copies + wobble^2 n p (1 - p)` times the binomial's."""

    copies: float = 1.0
    """Those that are not known as such: of very short texts, or with small differences."""
    wobble: float = 0.0
    """The standard deviation of a group's log-odds in a period."""


def variation_of(counts: Counts) -> Variation:
    """From every series' steps between neighbouring periods, which a change hardly touches."""
    tallies, pairs = counts.distinct, _neighbours(counts)
    said = tallies.said[pairs].reshape(*pairs.shape, 2 * len(counts.themes))
    k, n = np.dstack([tallies.positive[pairs], said]), tallies.reviews[pairs][..., None]
    both, inverse = n.sum(axis=0), (1 / n).sum(axis=0)
    rate, usual = k.sum(axis=0) / both, k.sum(axis=(0, 1)) / max(both.sum(), 1)
    varies = (rate > 0) & (rate < 1)
    if varies.sum() < _MIN_STEPS:
        return Variation()
    size = (usual * (1 - usual) * 2 / inverse)[varies]
    noise = (rate * (1 - rate) * inverse * both / (both - 1))[varies]
    ratios = (k[1] / n[1] - k[0] / n[0])[varies] ** 2 / noise
    ratios = np.minimum(ratios, _OUTLIER * (1 + size / _LARGE_COUNT))
    root = 1 / (1 + size / _LARGE_COUNT)
    copies, slope = np.linalg.lstsq(np.c_[root, size * root], ratios * root)[0]
    if slope <= 0:
        return Variation(max(np.average(ratios, weights=root**2), 1))
    copies = max(copies, 1)
    slope = np.sum(root**2 * size * (ratios - copies)) / np.sum((root * size) ** 2)
    return Variation(copies, np.sqrt(max(slope, 0)))


def _neighbours(counts: Counts) -> NDArray:
    """(2, pairs): a group's cell in one period, and in the next in which it has reviews."""
    cells = counts.cells(None, range(len(counts.periods)))
    cells = cells[counts.distinct.reviews[cells] > 0]
    cells = cells[np.lexsort((counts.period[cells], counts.group[cells]))]
    pairs = np.array([cells[:-1], cells[1:]])[:, np.diff(counts.group[cells]) == 0]
    return pairs[:, :: 1 + pairs.shape[1] // _MAX_PAIRS]
