"""Finds where one rate really moved, in a series of so many hits out of so many reviews.

A series is cut into levels. Each change of level has a price, which allows for the number of
places and series tried. The rival explanation is that periods simply vary, and that reviews come in
copies. How much they do is not known, so the likelihood is averaged over it. It is an extended
quasi-likelihood (Nelder and Pregibon 1987), in which a period's variance is
`copies + wobble^2 n p (1 - p)` times the binomial's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, xlogy

_WOBBLES = np.array([0, 0.03, 0.06, 0.1, 0.15, 0.22, 0.33, 0.5, 0.8, 1.3])
"""Standard deviations of a period's log-odds. Two points either side of 70% are 0.1."""
_WOBBLE_CHANCES = np.array([0.15, 0.15, 0.2, 0.2, 0.14, 0.09, 0.05, 0.015, 0.004, 0.001])
_COPIES, _COPY_CHANCES = np.array([1, 2, 4]), np.array([0.85, 0.12, 0.03])
_LOG_PRIOR = np.log(np.outer(_COPY_CHANCES, _WOBBLE_CHANCES)).ravel()
_MAX_SPELL_LEVELS = 3
_HOPELESS = 15
"""Cuts that score this much below none at all are not worth pruning."""


@dataclass(frozen=True)
class Shift:
    """The rate in the periods `during` differs from that in those `before`."""

    before: range
    during: range
    after: range
    """Where the rate is back as it was; empty if the shift lasts."""
    is_rise: bool

    @property
    def start(self) -> int:
        return self.before.stop

    @property
    def is_gradual(self) -> bool:
        return self.start < self.during.start


def may_shift(hits: NDArray, totals: NDArray, chance: float) -> NDArray[np.bool_]:
    """For (series, periods), a quick look at which are worth `find_shifts`."""
    periods = hits.shape[1]
    k, n = (np.pad(each.cumsum(axis=1, dtype=float), ((0, 0), (1, 0))) for each in (hits, totals))
    windows = [(k[:, 1:], n[:, 1:])]
    for length in 2 ** np.arange(int(np.log2(periods))):
        windows.append((k[:, length:] - k[:, :-length], n[:, length:] - n[:, :-length]))
    K, N = k[:, -1:], n[:, -1:]
    best = np.max([(_fit(k, n) + _fit(K - k, N - n)).max(axis=1) for k, n in windows], axis=0)
    return best - _fit(K, N)[:, 0] > 0.7 * chdtri(1, chance / periods)


def find_shifts(hits: NDArray, totals: NDArray, chance: float, least_wobble: float) -> list[Shift]:
    """The shifts in order. A series that only varies has one with about this `chance`."""
    seen = np.flatnonzero(totals > 0)
    if len(seen) < 2 or not 0 < hits.sum() < totals.sum():
        return []
    series = _Series(hits[seen].astype(float), totals[seen].astype(float), chance, least_wobble)

    def placed(span: range) -> range:
        return range(places[span.start], places[span.stop]) if span else span

    places = [*seen.tolist(), len(totals)]
    return [
        Shift(placed(each.before), placed(each.during), placed(each.after), each.is_rise)
        for each in series.shifts()
    ]


def _fit(k: NDArray, n: NDArray) -> NDArray:
    """Twice the binomial log-likelihood at the observed rate."""
    misses = np.maximum(n - k, 0)
    return 2 * (xlogy(k, k) + xlogy(misses, misses) - xlogy(n, n))


class _Series:
    def __init__(self, k: NDArray, n: NDArray, chance: float, least_wobble: float) -> None:
        self.k, self.n, rate = k, n, k.sum() / n.sum()
        self.spread = rate * (1 - rate)
        wobbles = np.maximum(_WOBBLES, least_wobble)
        variances = _COPIES[:, None, None] + wobbles[:, None] ** 2 * n * self.spread
        self.weights = 1 / variances.reshape(-1, len(n))
        """(each number of copies with each wobble, periods)"""
        self.base = 2 * _LOG_PRIOR + (np.log(self.weights) - self.weights * _fit(k, n)).sum(axis=1)
        self.step_price = chdtri(1, chance / len(n))
        self.spell_price = chdtri(1, chance / len(n) ** 2 * 2)

    def shifts(self) -> list[Shift]:
        least = self.score(()) - _HOPELESS
        proposals = sorted(set(self.proposals()), key=self.score)[-2:]
        pruned = (self.pruned(cuts) for cuts in proposals if self.score(cuts) > least)
        shifts, levels = self.read(max([(), *pruned], key=self.score))
        weights = self.weights[self.likelihoods(levels).argmax()]
        runs = groupby(shifts, lambda each: each.start + 2 if each.after else each.is_rise)
        return [each for _, run in runs for each in self.joined(list(run), weights)]

    def proposals(self) -> Iterator[tuple[int, ...]]:
        """For each wobble, the best cuts at a low price (optimal partitioning, Jackson 2005)."""
        weights = self.weights[: len(_WOBBLES)]
        k, n = (np.pad((weights * x).cumsum(axis=1), ((0, 0), (1, 0))) for x in (self.k, self.n))
        best, last_cut = np.zeros(k.shape), np.zeros(k.shape, int)
        for end in range(1, k.shape[1]):
            fits = best[:, :end] + _fit(k[:, [end]] - k[:, :end], n[:, [end]] - n[:, :end])
            best[:, end], last_cut[:, end] = (
                fits.max(axis=1) - self.step_price / 2,
                fits.argmax(axis=1),
            )
        for previous in last_cut.tolist():
            cuts = [previous[-1]]
            while cuts[-1]:
                cuts.append(previous[cuts[-1]])
            yield tuple(cuts[-2::-1])

    def pruned(self, cuts: tuple[int, ...]) -> tuple[int, ...]:
        """Without the cuts, alone or in pairs, that do not earn their full price."""
        fewer = (cuts[:at] + cuts[at + count :] for at in range(len(cuts)) for count in (1, 2))
        best = max([cuts, *fewer], key=self.score)
        return cuts if best == cuts else self.pruned(best)

    def score(self, cuts: tuple[int, ...]) -> float:
        shifts, levels = self.read(cuts)
        spells = sum(bool(each.after) for each in shifts)
        price = spells * self.spell_price + (len(cuts) - 2 * spells) * self.step_price
        return 2 * np.logaddexp.reduce(self.likelihoods(levels) / 2) - price

    def likelihoods(self, levels: NDArray) -> NDArray:
        """For each row of `weights`, twice the log of the likelihood times its prior."""
        member = levels[:, None] == np.unique(levels)
        k, n = (self.weights * self.k) @ member, (self.weights * self.n) @ member
        return self.base + _fit(k, n).sum(axis=1)

    def read(self, cuts: tuple[int, ...]) -> tuple[list[Shift], NDArray]:
        """The cuts as steps and passing spells, and a number for each period's level."""
        edges = [0, *cuts, len(self.n)]
        spans = [range(*pair) for pair in pairwise(edges)]
        rates = np.add.reduceat(self.k, edges[:-1]) / np.add.reduceat(self.n, edges[:-1])
        shifts, levels, at = [], np.arange(len(spans)), 1
        while at < len(spans):
            moves = rates[at : at + _MAX_SPELL_LEVELS + 1] - rates[at - 1]
            is_rise = bool(moves[0] > 0)
            heights = (moves if is_rise else -moves).tolist()
            ends = (i for i in range(1, len(heights)) if abs(heights[i]) < 0.4 * min(heights[:i]))
            if length := next(ends, 0):
                during = range(spans[at].start, spans[at + length].start)
                shifts.append(Shift(spans[at - 1], during, spans[at + length], is_rise))
                levels[at + length] = levels[at - 1]
            else:
                shifts.append(Shift(spans[at - 1], spans[at], range(0), is_rise))
            at += length + 1
        return shifts, np.repeat(levels, np.diff(edges))

    def joined(self, steps: list[Shift], weights: NDArray) -> list[Shift]:
        """Steps in one direction are one gradual shift, if a slope fits them as well."""
        if len(steps) < 2:
            return steps
        first, last = steps[0], steps[-1]
        at = np.arange(first.before.start, last.during.stop)
        root = np.sqrt(weights * self.n / self.spread)[at]

        def misfit(*columns: NDArray) -> float:
            X, y = np.c_[np.ones(len(at)), *columns] * root[:, None], (self.k / self.n)[at] * root
            return np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)

        slopes = (
            np.clip((at - start) / (end - start), 0, 1)
            for start in np.linspace(at[0], first.start - 1, 8)
            for end in np.linspace(last.start, at[-1], 8)
        )
        allowance = 3 + (len(steps) - 2) * self.step_price
        if min(map(misfit, slopes)) > misfit(*(at >= each.start for each in steps)) + allowance:
            return steps
        return [replace(last, before=first.before)]
