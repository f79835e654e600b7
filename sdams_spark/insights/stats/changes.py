"""Finds where a topic's share of the reviews, or the positive share, really changed. No Spark.

Every series of every group is tried against every date. So many tries would turn up something in
pure noise, so each exact test is charged for all the others (Bonferroni).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import xlogy
from scipy.stats import hypergeom

from sdams_spark.insights.stats.counts import EVERYONE, SIDES, Counts

_FALSE_ALARMS = 0.01
"""At most this chance for each of four kinds: of a topic or of the share, lasting or passing."""
_MIN_REVIEWS, _MIN_MENTIONS = 20, 8
_PASSING_PERIODS = (1, 2, 3, 4, 6, 12)
_MAX_CUTS = 120
_SUSPECTS = 5
_STILL_THERE = -np.log(0.001)
"""The surprise that a change must keep when what might explain it is set aside."""


@dataclass(frozen=True)
class Change:
    """From `first` to `last`, against the group's other dated reviews."""

    group: str
    topic: str | None
    """None if it is the positive share that changed."""
    side: str
    first: date
    last: date
    is_lasting: bool
    rate: float
    usual_rate: float
    surprise: float
    """Minus the log of the chance that noise would do this."""

    @property
    def is_for_the_worse(self) -> bool:
        return (self.rate > self.usual_rate) == (self.side == "negative")


def find_changes(counts: Counts) -> list[Change]:
    """The surest first. Signs of one event are told once, by its topic if it has one."""
    tries: Counter[tuple[bool, bool]] = Counter()
    found = [each for group in counts.groups for each in _best_windows(counts, group, tries)]

    def charged(change: Change) -> Change:
        cost = np.log(tries[change.topic is None, change.is_lasting] / _FALSE_ALARMS)
        return replace(change, surprise=change.surprise - cost)

    sure = sorted((c for c in map(charged, found) if c.surprise > 0), key=lambda c: -c.surprise)
    periods = {period: at for at, period in enumerate(counts.periods)}
    groups = list(dict.fromkeys(each.group for each in sure if each.group != EVERYONE))
    told: list[Change] = []
    for change in sure:
        if change.group == EVERYONE and _is_one_groups(change, groups[:_SUSPECTS], counts):
            continue
        related = [
            each for each in told if change.group in (each.group, EVERYONE) or not each.group
        ]
        same = next((each for each in related if _is_same_event(each, change, periods)), None)
        if same is None:
            if not any(_is_echo(each, change, counts) for each in related):
                told.append(change)
        elif same.topic is None and change.topic and change.group == same.group:
            told[told.index(same)] = replace(change, surprise=same.surprise)
    return told


def _is_same_event(told: Change, new: Change, periods: dict[date, int]) -> bool:
    if (told.topic, told.side) == (new.topic, new.side):
        return True
    is_alike = told.is_for_the_worse == new.is_for_the_worse
    is_together = is_alike and abs(periods[told.first] - periods[new.first]) <= 1
    return is_together and (told.group == new.group or new.topic is None)


def _is_one_groups(change: Change, groups: list[str], counts: Counts) -> bool:
    """Whether a change in all the reviews goes away without one of these groups."""
    everyone = _course(change, counts, EVERYONE)
    rests = (everyone.sub(_course(change, counts, each), fill_value=0) for each in groups)
    return any(not _shows_in(rest, change) for rest in rests)


def _is_echo(told: Change, new: Change, counts: Counts) -> bool:
    """A bad autumn makes any summer look good."""
    if told.is_for_the_worse == new.is_for_the_worse or told.first == new.first:
        return False
    course = _course(new, counts, new.group)
    during = course.loc[told.first : told.last]
    return not _shows_in(during, new) and not _shows_in(course.drop(during.index), new)


def _course(change: Change, counts: Counts, group: str) -> pd.DataFrame:
    """By period, the hits of the change's kind in this group, and what they are out of."""
    reviews = counts.by_period(group)
    if change.topic is None:
        return pd.DataFrame({"hits": reviews["positive"], "of": reviews[SIDES].sum(axis=1)})
    topics = counts.topics_in(group)
    hits = topics[topics["topic"] == change.topic].groupby("period")[change.side].sum()
    return pd.DataFrame(
        {"hits": hits.reindex(reviews.index, fill_value=0), "of": reviews["reviews"]}
    )


def _shows_in(course: pd.DataFrame, change: Change) -> bool:
    (k, n), (K, N) = (
        each.sum().astype(int) for each in (course.loc[change.first : change.last], course)
    )
    is_same_way = (k * N > K * n) == (change.rate > change.usual_rate)
    return 0 < n < N and is_same_way and surprise(k, n, K, N) > _STILL_THERE


def _best_windows(counts: Counts, group: str, tries: Counter) -> Iterator[Change]:
    """For each series, its oddest lasting window and its oddest passing one, if at all odd."""
    reviews = counts.by_period(group)
    if len(reviews) < 2 or reviews["reviews"].sum() < _MIN_REVIEWS:
        return
    names, hits, totals = _series(counts, group, reviews)
    hits, totals = (np.pad(each.cumsum(axis=1), ((0, 0), (1, 0))) for each in (hits, totals))
    for is_lasting in (True, False):
        starts, ends = _windows(len(reviews), is_lasting)
        if not len(starts):
            continue
        tries[True, is_lasting] += 2 * len(starts)  # It can go up or down.
        tries[False, is_lasting] += 2 * len(starts) * (len(names) - 1)
        inside, sizes = hits[:, ends] - hits[:, starts], totals[:, ends] - totals[:, starts]
        gain = _fit(inside, sizes) + _fit(hits[:, -1:] - inside, totals[:, -1:] - sizes)
        gain -= _fit(hits[:, -1:], totals[:, -1:])
        for row in np.flatnonzero(gain.max(axis=1) > 3):
            at = gain[row].argmax()
            k, n, K, N = inside[row, at], sizes[row, at], hits[row, -1], totals[row, -1]
            span = (reviews.index[starts[at]], reviews.index[ends[at] - 1])
            rates = (k / n, (K - k) / (N - n))
            yield Change(group, *names[row], *span, is_lasting, *rates, surprise(k, n, K, N))


def _series(
    counts: Counts, group: str, reviews: pd.DataFrame
) -> tuple[list[tuple[str | None, str]], NDArray, NDArray]:
    """Each series' topic and side, and by period its hits and what they are out of."""
    topics = counts.topics_in(group).dropna(subset="period")
    names: list[tuple[str | None, str]] = [(None, "positive")]
    hits = [reviews[["positive"]].to_numpy().T]
    for side in SIDES:
        common = topics[topics.groupby("topic")[side].transform("sum") >= _MIN_MENTIONS]
        table = common.groupby(["topic", "period"])[side].sum().unstack(fill_value=0)
        names += [(topic, side) for topic in table.index]
        hits.append(table.reindex(columns=reviews.index, fill_value=0).to_numpy(int))
    totals = np.tile(reviews["reviews"].to_numpy(), (len(names), 1))
    totals[0] = reviews["positive"] + reviews["negative"]
    return names, np.vstack(hits), totals


def _windows(periods: int, is_lasting: bool) -> tuple[NDArray, NDArray]:
    cuts = np.unique(np.linspace(0, periods, _MAX_CUTS + 1).round().astype(int))[1:-1]
    if is_lasting:
        return cuts, np.full(len(cuts), periods)
    starts = np.concatenate([cuts[:-length] for length in _PASSING_PERIODS])
    return starts, np.concatenate([cuts[length:] for length in _PASSING_PERIODS])


def _fit(hits: NDArray, totals: NDArray) -> NDArray:
    """The binomial log-likelihood at the observed rate."""
    return xlogy(hits, hits) + xlogy(totals - hits, totals - hits) - xlogy(totals, totals)


def surprise(k: int, n: int, K: int, N: int) -> float:
    """Fisher's one-sided test of k hits in n reviews, drawn from N that hold K, as -log p."""
    if k * N < K * n:
        k, K = n - k, N - K
    tail = np.arange(k, min(n, K, k + 5000) + 1)
    return -float(np.logaddexp.reduce(hypergeom.logpmf(tail, N, K, n)))
