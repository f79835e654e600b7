from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import Trouble, simulated_counts
from sdams_spark.stats.changes import compare, find_changes
from sdams_spark.stats.counts import Counts, Tallies
from sdams_spark.stats.noise import Noise, noise_of
from sdams_spark.stats.segmentation import find_shifts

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
    changes = find_changes(simulated_counts(0, *troubles, reviews=100, sigma=0.05))
    told = [
        (
            each.group,
            each.theme,
            range(each.start, each.after.stop if each.shape == "spike" else 12),
        )
        for each in changes
    ]
    planted = [(each.group, each.theme, each.months) for each in troubles]
    assert sorted(told, key=str) == sorted(planted, key=str)
    assert all(each.is_for_the_worse for each in changes)


@pytest.mark.parametrize(
    "corpus",
    [
        {"groups": 1, "reviews": 2000, "sigma": 0.07},
        {"copies": 2},
        {"groups": 12, "months": 24, "reviews": 4, "copies": 2, "turnover": True},
    ],
)
def test_noise_is_no_change(corpus):
    assert sum(bool(find_changes(simulated_counts(seed, **corpus))) for seed in range(20)) <= 1


def test_a_group_that_arrives_changes_the_mix_and_nothing_else():
    counts = simulated_counts(0, Trouble(range(12), 0.7, theme=7, group=0), reviews=200)
    kept = (counts.group != 0) | (counts.period >= 6)
    tallies = Tallies(*(each[kept] for each in counts.rows))
    counts = replace(
        counts, rows=tallies, distinct=tallies, group=counts.group[kept], period=counts.period[kept]
    )
    changes = find_changes(counts)
    assert changes and all(each.is_mix and each.start == 6 for each in changes)
    assert np.isnan(compare(counts, changes[0], 0).was)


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


def test_a_long_decline_comes_before_a_later_small_step_with_its_plain_figures():
    troubles = Trouble(range(36), 0.5, is_gradual=True), Trouble(range(30, 36), 0.15, theme=15)
    counts = simulated_counts(0, *troubles, groups=1, months=36, reviews=200)
    decline, step = find_changes(counts)
    assert (decline.theme, decline.shape, step.theme, step.start) == (None, "trend", 15, 30)
    positive, judged = counts.rows.positive, counts.rows.judged
    plain = [positive[span].sum() / judged[span].sum() for span in (decline.before, decline.after)]
    assert [decline.was, decline.now] == pytest.approx(plain) and plain[1] < 0.65 * plain[0]


@pytest.mark.parametrize("period", ["D", "W"])
def test_threads_fall_is_told_unless_its_dates_are_shuffled(real_data, period):
    reviews = pd.read_parquet(real_data / "app-reviews.parquet").query("app == 'threads'")
    reviews = reviews.query("stars != 3")

    def changes(dates):
        at, periods = pd.factorize(pd.DatetimeIndex(dates).to_period(period), sort=True)
        n, k = np.bincount(at), np.bincount(at, reviews["stars"] > 3)
        tallies, cells = Tallies(n, n, k, np.zeros((len(n), 0, 2))), np.arange(len(n))
        return find_changes(Counts([""], list(periods), [], 0 * cells, cells, tallies, tallies))

    fall = changes(reviews["date"])[0]
    assert fall.was > 0.65 and fall.now < 0.47
    assert changes(np.random.default_rng(0).permutation(reviews["date"])) == []


@pytest.mark.parametrize(("copies", "sigma"), [(1, 0.1), (3, 0.1), (1, 0.3)])
def test_planted_noise_is_recovered(copies, sigma):
    counts = simulated_counts(0, months=60, reviews=2000, sigma=sigma, copies=copies)
    assert noise_of(counts).sigma == pytest.approx(sigma * 2**0.5, rel=0.25)
    thin = simulated_counts(0, months=60, reviews=60, sigma=sigma, copies=copies)
    assert noise_of(thin).scale == pytest.approx(copies, rel=0.2)


def test_a_slow_decline_is_one_trend():
    totals = np.full(48, 800)
    hits = np.random.default_rng(0).binomial(totals, np.interp(range(48), [10, 40], [0.8, 0.4]))
    (shift,) = find_shifts(hits, totals, Noise(), 0.01)
    assert shift.shape == "trend" and 8 <= shift.start <= 14 and 36 <= shift.after.start <= 43


def test_periods_with_no_reviews_are_passed_over():
    hits, totals = np.array([0, 5, 4, 0, 6, 60, 0, 55]), np.array([0, 1, 1, 0, 1, 1, 0, 1]) * 99
    (shift,) = find_shifts(hits, totals, Noise(), 0.01)
    assert (shift.before, shift.after) == (range(1, 5), range(5, 8))
