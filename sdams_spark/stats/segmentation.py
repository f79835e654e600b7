"""Finds the steps, trends and spikes in one series of so many hits out of so many reviews.

Circular binary segmentation (Olshen et al. 2004) cuts the series into levels, by the quasi-binomial
likelihood ratio. A run of steps that a slope fits as well is a trend, and a step that is undone is
a spike.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtri, stdtrit

from sdams_spark.stats.counts import log_likelihood
from sdams_spark.stats.noise import Noise, successive_residuals

Shape = Literal["step", "trend", "spike"]
_LONGEST_SPIKE = 24
"""In periods. A longer one is found as two steps."""
_HOPELESS = 14
"""Most series fall short of a step's threshold by more deviance than this, and are left at once."""
_UNDONE = 0.4
"""After a spike, the rate is within this part of its height from where it was."""
_KNOTS = 10
"""How many places are tried for the ends of a trend."""
_KNOT_PENALTY, _STEP_PENALTY = 5.0, 3.0
"""In choosing a shape, the deviance that each end of a trend must save, and a single step."""
_TREND_END = 1 / 8
"""Each end of a trend is measured on at least this part of its information."""


class Shift(NamedTuple):
    """The rate in the periods `after` differs from that in those `before`, from `start` on."""

    shape: Shape
    before: range
    after: range
    start: int


def find_shifts(hits: NDArray, totals: NDArray, prior: Noise, chance: float) -> list[Shift]:
    """In order of time. A series that is only noise has one with at most about this `chance`."""
    seen = np.flatnonzero(totals > 0)
    k, n = hits[seen], totals[seen]
    if len(n) < 2 or not 0 < k.sum() < n.sum():
        return []
    chances = chance / np.array([3, 2 * (len(n) - 1), 6 * _intervals(len(n)).shape[1]])
    inflation = prior.inflation(n, k.sum() / n.sum())
    likeliest, gain = _best_interval(k / inflation, n / inflation, *chdtri(1, chances[1:]))
    if gain < -_HOPELESS:
        return []
    series = _Series(k, n, prior, chances, beside=likeliest)
    if cuts := series.cuts(0, len(n)):
        series = _Series(k, n, prior, chances, beside=cuts)

    def placed(shift: Shift) -> Shift:
        before, after = (range(seen[x[0]], seen[x[-1]] + 1) for x in (shift.before, shift.after))
        return Shift(shift.shape, before, after, int(seen[shift.start]))

    found = list(series.steps_and_trends([0, *cuts, len(n)]))
    for out, back in pairwise(found):
        base, peak, end = map(series.rate, (out.before, out.after, back.after))
        if out.shape == "step" and abs(end - base) < _UNDONE * abs(peak - base):
            kept = np.ones(len(totals), bool)  # Without the spike, a trend is followed across it.
            kept[seen[out.start : back.after.start]] = False
            rest = find_shifts(hits * kept, totals * kept, prior, chance)
            return sorted([placed(out._replace(shape="spike")), *rest], key=lambda each: each.start)
    return list(map(placed, found))


class _Series:
    """Hits `k` and reviews `n` over their inflation, so that they vary as binomial counts do.

    `trend`, `step` and `spike` are the deviance that each shape must save, given its `chances`.
    As in a t-test, the noise is fitted to what remains `beside` the cuts that are in question.
    """

    def __init__(
        self, k: NDArray, n: NDArray, prior: Noise, chances: NDArray, beside: ArrayLike
    ) -> None:
        others = np.setdiff1d(np.arange(1, len(n)), beside)
        pairs = np.array([others - 1, others])
        noise = prior.fitted(*successive_residuals(k[pairs], n[pairs]))
        inflation = noise.inflation(n, k.sum() / n.sum())
        self.k, self.n = k / inflation, n / inflation
        # Satterthwaite's: doubt about sigma matters only as far as sigma makes up the variance.
        part = np.average(1 - noise.scale / inflation, weights=self.n)
        self.trend, self.step, self.spike = stdtrit(noise.periods / part**2, chances / 2) ** 2

    def rate(self, span: range) -> float:
        return self.k[span].sum() / self.n[span].sum()

    def steps_and_trends(self, edges: list[int]) -> Iterator[Shift]:
        if len(edges) == 2:  # A slow trend may show in no one step.
            fit, trend = self._best_trend(range(*edges), knots=2)
            if trend and fit - log_likelihood(self.k.sum(), self.n.sum()) > self.trend:
                yield trend
        while len(edges) > 2:
            shift, steps = self._first_shift(edges)
            yield shift
            edges = edges[steps:]

    def cuts(self, start: int, stop: int) -> list[int]:
        """The ends of the interval that differs most from the rest, and so on within each part."""
        if stop - start < 2:
            return []
        ends, gain = _best_interval(self.k[start:stop], self.n[start:stop], self.step, self.spike)
        if gain <= 0:
            return []
        edges = sorted({start, *(start + ends).tolist(), stop})
        return sorted([*edges[1:-1], *(cut for at in pairwise(edges) for cut in self.cuts(*at))])

    def _first_shift(self, edges: list[int]) -> tuple[Shift, int]:
        """The longest trend that fits as well as the steps that it replaces, or else one step."""
        k, n = (np.add.reduceat(x, edges[:-1]) for x in (self.k, self.n))
        for steps in range(len(edges) - 2, 0, -1):
            # Steps that all go the same way are better reported as one trend, so they cost more.
            is_one_way = len(set(np.sign(np.diff(k / n)[:steps]))) == 1
            penalty = _STEP_PENALTY * steps * (steps if is_one_way else 2)
            fit, trend = self._best_trend(range(edges[0], edges[steps + 1]), _KNOTS)
            if trend and fit > log_likelihood(k, n)[: steps + 1].sum() - penalty:
                return trend, steps
        return Shift("step", range(*edges[:2]), range(*edges[1:3]), edges[1]), 1

    def _best_trend(self, span: range, knots: int) -> tuple[float, Shift | None]:
        """The line, level before and after its slope, that fits best, with its penalised fit."""
        k, n, last = self.k[span], self.n[span], len(span) - 1
        places = sorted({round(last * at / (knots - 1)) for at in range(knots)})
        ends = np.array([(a, b) for a, b in combinations(places, 2) if b - a > 2])
        if not len(ends):
            return -np.inf, None
        x = np.clip((np.arange(len(span)) - ends[:, :1]) / np.diff(ends), 0, 1)
        x -= x @ n[:, None] / n.sum()
        rates = np.clip(self.rate(span) + x * (x @ k / (x**2 @ n))[:, None], 1e-4, 1 - 1e-4)
        fits = 2 * (np.log(rates) @ k + np.log1p(-rates) @ (n - k))
        fits -= _KNOT_PENALTY * (ends != (0, last)).sum(axis=1)
        begin, end = ends[fits.argmax()]
        early, late = np.searchsorted(n.cumsum() / n.sum(), [_TREND_END, 1 - _TREND_END])
        early = min(max(begin, early), end - 1)
        late = max(min(end, late), early + 1)
        return fits.max(), Shift("trend", span[: early + 1], span[late:], span[begin + 1])


def _best_interval(k: NDArray, n: NDArray, step: float, spike: float) -> tuple[NDArray, float]:
    """The ends of the one that differs most from the rest, and its gain over the threshold."""
    ends = _intervals(len(n))
    hits, totals = (np.diff(np.append(0, x.cumsum())[ends], axis=0)[0] for x in (k, n))
    gains = log_likelihood(hits, totals) + log_likelihood(k.sum() - hits, n.sum() - totals)
    gains -= log_likelihood(k.sum(), n.sum()) + np.where(ends[0] > 0, spike, step)
    return ends[:, gains.argmax()], gains.max()


@lru_cache(maxsize=256)
def _intervals(size: int) -> NDArray:
    """(2, intervals): the ends of the steps and spikes that so many periods can have."""
    steps = [(0, stop) for stop in range(1, size)]
    spikes = [(a, b) for a in range(1, size) for b in range(a + 1, size)[:_LONGEST_SPIKE]]
    return np.array(steps + spikes).T
