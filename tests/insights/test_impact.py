import numpy as np
import pytest

from benchmarks.simulated import simulated_outcomes
from sdams_spark.stats.counts import COMPLAINT
from sdams_spark.stats.impact import Costs, costs_from_text, estimate_costs, shrunk


@pytest.mark.parametrize("is_linear", [True, False])
def test_planted_impacts_lie_in_narrow_ranges(is_linear):
    held = []
    for seed in range(10):
        said, outcome, truth = simulated_outcomes(seed, 3000, is_linear)
        costs = shrunk(estimate_costs(said, np.zeros(3000, int), outcome))
        _, low, high = costs.impact(said[:, :, COMPLAINT].sum(axis=0), 3000, 1 - outcome.mean())
        assert (high - low).max() < 0.06 and costs.value[0] > 2 * costs.value[1], (
            "Its companion gets no blame."
        )
        held += list((low <= truth) & (truth <= high))
    assert np.mean(held) >= 0.9


def test_a_theme_is_not_blamed_for_the_group_in_which_it_is_common():
    rng = np.random.default_rng(0)
    group, said = rng.integers(2, size=4000), np.zeros((4000, 1, 2), bool)
    said[:, 0, COMPLAINT] = rng.random(4000) < 0.1 + 0.5 * group
    costs = estimate_costs(said, group, 1.0 * (rng.random(4000) < 0.9 - 0.6 * group))
    assert abs(costs.value[0]) < 0.04


def test_without_ratings_a_complaints_own_words_prove_nothing():
    rng, size = np.random.default_rng(0), 40_000
    said = np.zeros((size, 2, 2), bool)
    said[:, :, COMPLAINT] = rng.random((size, 2)) < 0.2
    harsh, harmful = said[:, :, COMPLAINT].T
    rest = rng.normal(1, 2, size) - 3 * harmful
    costs = costs_from_text(said, np.zeros(size, int), rest, 1.0 * (rest > 9 * harsh))
    assert abs(costs.value[0]) < 0.03 and costs.value[1] > 0.3


def test_gains_never_add_up_to_more_than_there_is_to_gain():
    costs = Costs(np.array([0.4, 0.2, np.nan]), np.array([0.2, 0.2, np.nan]))
    gains, _, high = costs.impact(np.array([200, 100, 50]), 1000, room=0.001)
    assert gains[:2] == pytest.approx([0.0008, 0.0002]) and np.nanmax(high) <= 0.001


def test_too_few_reviews_give_no_estimate():
    said, outcome, _ = simulated_outcomes(0, 20, True)
    assert np.isnan(shrunk(estimate_costs(said, np.zeros(20, int), outcome)).value).all()
