"""The positive share, on log-odds with planted classes."""

import numpy as np
import pytest

from sdams_spark.learn.share_estimate import estimate_share, share_terms

DOUBT = 0.08


def planted(rng, share, count, bias=0.0):
    is_positive = rng.random(count) < share
    # Calibrated, as the variance is twice the mean.
    return is_positive, rng.normal(np.where(is_positive, 2, -2), 2) + bias


def sums(log_odds, ratings=None):
    return share_terms(log_odds, DOUBT, ratings).sum(axis=0)


@pytest.mark.parametrize("share", [0.02, 0.3, 0.9])
def test_a_planted_share_is_found_and_no_amount_of_text_hides_the_models_error(share):
    found = estimate_share(sums(planted(np.random.default_rng(0), share, 200_000)[1]))
    assert found.value == pytest.approx(share, abs=0.01)
    assert found.high - found.low > 0.03 > 10 * found.noise


def test_ratings_of_some_rows_correct_a_biased_model_in_every_group():
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(60):
        (truth, rated_group), (other, unrated_group) = (planted(rng, 0.6, 1500, 1.2) for _ in "ab")
        cells = np.array([sums(rated_group, np.where(np.arange(1500) < 400, truth, np.nan))] * 2)
        cells[1] = sums(unrated_group)
        found = estimate_share(cells, cells.sum(axis=0))
        held.append(found.low[1] <= other.mean() <= found.high[1])
        widths.append(found.high[1] - found.low[1])
    unaided = estimate_share(cells[1])
    assert unaided.low > 0.6 and np.mean(held) >= 0.9 and np.mean(widths) < 0.11


def test_a_rating_for_every_row_leaves_the_model_no_say():
    found = estimate_share(sums(np.full(100, 5.0), np.arange(100) < 30))
    assert [found.value, found.low, found.high] == pytest.approx([0.3, 0.219, 0.396], abs=0.003)


def test_the_noise_of_a_comparison_leaves_out_the_error_that_groups_share():
    rng = np.random.default_rng(0)
    found = estimate_share([sums(planted(rng, 0.6, 2000, bias=0.3)[1]) for _ in range(200)])
    assert found.noise.mean() == pytest.approx(found.value.std(), rel=0.2)
    assert found.value.mean() > 0.63 and np.mean(found.low < 0.6) > 0.9


def test_few_reviews_are_never_certain_and_none_give_no_share():
    found = estimate_share([sums(np.full(5, 9.0)), sums(np.full(5, np.nan))])
    assert found.low[0] < 0.6 < found.value[0] < 0.95 and np.isnan(found.value[1])
