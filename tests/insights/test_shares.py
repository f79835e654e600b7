"""The positive share and its range, on planted classes."""

import numpy as np
import pytest
from scipy.stats import binomtest

from sdams_spark.learn.calibration import likeliest_mix
from sdams_spark.stats.shares import ModelError, positive_share


@pytest.mark.parametrize("share", [0.02, 0.3, 0.9])
def test_a_planted_mix_is_found(share):
    rng = np.random.default_rng(0)
    # Calibrated, as the variance is twice the mean.
    log_odds = rng.normal(np.where(rng.random(200_000) < share, 2, -2), 2)
    assert likeliest_mix(log_odds, np.ones(len(log_odds))) == pytest.approx(share, abs=0.01)


def test_with_a_rating_for_every_review_the_range_is_wilsons():
    found = positive_share(30, 100, ModelError(0.3, 1.0), rated_positive=30, rated=100)
    wilson = binomtest(30, 100).proportion_ci(method="wilson")
    assert list(found) == pytest.approx([0.3, *wilson], abs=1e-4)


@pytest.mark.parametrize("truth", [0.0, 0.3, 0.6, 0.95])
def test_the_figure_is_the_plain_count_and_its_range_reaches_the_truth(truth):
    labeled = round(1e6 * (0.88 * truth + 0.22 * (1 - truth)))
    found = positive_share(labeled, 1e6, ModelError(false_positives=0.2, margin=0.06))
    assert found.value == labeled / 1e6
    assert found.low <= truth <= found.high and found.high - found.low < 0.3


def test_copies_do_not_narrow_the_range_and_no_review_gives_no_share():
    error = ModelError(0.15, 0.06)
    twice = positive_share(60, 100, error, distinct_share=0.5)
    assert list(twice) == pytest.approx(list(positive_share(30, 50, error)))
    assert np.isnan(positive_share(0, 0, error)).all()
