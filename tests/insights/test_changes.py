from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated import Trouble, simulated_counts
from sdams_spark.stats.changes import find_changes, find_mix_changes
from sdams_spark.stats.counts import Tallies
from sdams_spark.stats.shifts import find_shifts

LATE = range(6, 12)


@pytest.mark.parametrize(
    "troubles",
    [
        [Trouble(LATE, 0.2, theme=7, group=0)],
        [Trouble(range(3, 6), 0.2, theme=7, group=0)],
        [Trouble(LATE, 0.15, theme=7)],
        [Trouble(LATE, 0.3)],
        [Trouble(LATE, 0.5, group=1)],
        [Trouble(LATE, 0.2, theme=7, group=0), Trouble(LATE, 0.2, theme=9, group=0)],
        [Trouble(LATE, 0.2, theme=7, group=0), Trouble(LATE, 0.2, theme=7, group=1)],
        [Trouble(range(2, 3), 0.2, theme=7), Trouble(range(11, 12), 0.2, theme=7)],
        [Trouble(range(4, 12), 0.3), Trouble(range(8, 12), 0.4)],
    ],
    ids=[
        "lasting",
        "passing",
        "in every group",
        "a fall with every complaint",
        "a fall in one group",
        "two themes at once",
        "two groups at once",
        "two spikes",
        "two falls",
    ],
)
def test_each_planted_change_is_told_once(troubles):
    changes = find_changes(simulated_counts(0, *troubles, reviews=100, wobble=0.05))
    told = [
        (each.group, each.theme, range(each.shift.start, each.shift.after.start or 12))
        for each in changes
    ]
    assert sorted(told, key=str) == sorted(
        ((t.group, t.theme, t.months) for t in troubles), key=str
    )
    assert all(each.is_for_the_worse for each in changes)
    assert [span.start for *_, span in told] == sorted(
        (t.months.start for t in troubles), reverse=True
    )


@pytest.mark.parametrize(
    "corpus",
    [
        {"groups": 1, "reviews": 2000, "wobble": 0.07},
        {"copies": 2},
        {"groups": 12, "months": 24, "reviews": 4, "copies": 2, "turnover": True},
    ],
)
def test_noise_is_not_news(corpus):
    assert sum(bool(find_changes(simulated_counts(seed, **corpus))) for seed in range(20)) <= 1


def test_a_group_that_arrives_changes_the_mix_and_nothing_else():
    counts = simulated_counts(0, Trouble(range(12), 0.7, theme=7, group=0), reviews=200)
    kept = (counts.group != 0) | (counts.period >= 6)
    tallies = Tallies(*(each[kept] for each in counts.rows))
    cells = {name: getattr(counts, name)[kept] for name in ("group", "period", "share_sums")}
    counts = replace(counts, rows=tallies, distinct=tallies, **cells)
    assert find_changes(counts) == []
    assert [(each.shift.start, each.is_for_the_worse) for each in find_mix_changes(counts)] == [
        (6, True)
    ]


@pytest.mark.parametrize(("own_growth", "told"), [(1.6, []), (5, [(0, 2)])])
def test_where_reviews_grow_longer_only_a_theme_that_outgrows_the_rest_is_told(own_growth, told):
    counts = simulated_counts(0, reviews=40)
    growth = np.where(np.arange(20) == 2, own_growth, 1.6)[:, None]
    said, is_longer = counts.rows.said.copy(), (counts.group == 0) & (counts.period >= 6)
    usual = said[counts.group == 0].mean(axis=0) * np.c_[np.full(20, 1.6), growth]
    said[is_longer] = np.random.default_rng(0).poisson(usual, said[is_longer].shape)
    tallies = counts.rows._replace(said=said)
    changes = find_changes(replace(counts, rows=tallies, distinct=tallies))
    assert [(each.group, each.theme) for each in changes] == told


def test_a_slow_decline_is_one_shift():
    totals = np.full(48, 800)
    hits = np.random.default_rng(0).binomial(totals, np.interp(range(48), [10, 40], [0.8, 0.4]))
    (shift,) = find_shifts(hits, totals, 0.01, 0)
    assert shift.is_gradual and not shift.is_rise and 10 <= shift.start <= 18


def test_periods_with_no_reviews_are_passed_over():
    (shift,) = find_shifts(
        np.array([0, 5, 4, 0, 6, 60, 0, 55]), np.array([0, 1, 1, 0, 1, 1, 0, 1]) * 99, 0.01, 0
    )
    assert (shift.before, shift.during) == (range(1, 5), range(5, 8))
