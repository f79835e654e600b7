import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from sdams_spark.learn.calibration import fit_mixture, fit_slope
from sdams_spark.learn.metrics import calibration_error, measure


@pytest.mark.parametrize("seed", range(3))
def test_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels = rng.random(600) < 0.7
    scores = np.round(rng.normal(2 * labels - 0.8), 1)
    bins, at = np.unique(scores, return_inverse=True)
    found = measure(
        bins, np.array([np.bincount(at, labels == y).astype(int) for y in (0, 1)]), seed
    )
    assert [each.value for each in found.estimates.values()] == pytest.approx(
        [
            accuracy := metrics.accuracy_score(labels, scores > 0),
            metrics.balanced_accuracy_score(labels, scores > 0),
            metrics.f1_score(labels, scores > 0, average="macro"),
            metrics.roc_auc_score(labels, scores),
        ]
    )
    assert (
        list(found.confusion.values())
        == metrics.confusion_matrix(labels, scores > 0).ravel().tolist()
    )
    _, low, high = found.estimates["accuracy"]
    assert high - low == pytest.approx(
        2 * 1.96 * np.sqrt(accuracy * (1 - accuracy) / 600), rel=0.15
    )


def test_one_class_has_only_an_accuracy():
    found = measure(np.array([-1.0, 1.0]), np.array([[0, 0], [1, 3]]), 0).estimates
    assert found["accuracy"].value == 0.75 and found["auc"] is None


def test_a_planted_slope_is_recovered():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=20_000)
    labels = np.where(rng.random(20_000) < expit(2.5 * scores), 1.0, -1.0)
    assert fit_slope(scores, labels) == pytest.approx(2.5, rel=0.05)
    assert (
        calibration_error(expit(2.5 * scores), labels)
        < 0.02
        < 0.1
        < calibration_error(expit(scores), labels)
    )


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("centre", [0, 0.3])
def test_a_planted_share_and_centre_are_recovered(share, centre):
    rng = np.random.default_rng(0)
    scores = rng.normal(centre + np.where(rng.random(20_000) < share, 3.6, -3.6), 3)
    found = fit_mixture(scores)
    assert found.positive_share == pytest.approx(share, abs=0.02)
    # The prior holds it back, most of all when one class is rare.
    assert 0.3 * centre - 0.05 < found.centre < centre + 0.05


@pytest.mark.parametrize("scores", [[], [0] * 500, [7], [4] * 500, [-60, 60] * 50])
def test_degenerate_scores_keep_their_signs(scores):
    scores = np.array(scores, float)
    share, centre = fit_mixture(scores)
    assert 0 < share < 1
    assert (np.sign(scores - centre) == np.sign(scores))[scores != 0].all()
