import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from sdams_spark.learn.calibration import expected_accuracy, fit_slope, likeliest_mix
from sdams_spark.learn.metrics import NO_LABEL, Histogram, calibration_error, measure


def measured(scores, actual, predicted, seed=0):
    cells, counts = np.unique([scores, actual, predicted], axis=1, return_counts=True)
    return measure(Histogram(cells[0], *cells[1:].astype(int), expit(cells[0]), counts), seed)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(2))
def test_metrics_match_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    labels = rng.choice([0, 1, 1, 2][: classes + 1], 600)
    scores = np.round(rng.normal(np.array([-0.8, 1.2, 0])[labels]), 1)
    guesses = np.select(
        [scores == 0, (abs(scores) < 0.4) & (classes > 2)], [NO_LABEL, 2], scores > 0
    )
    found, polar, named = measured(scores, labels, guesses, seed), labels < 2, range(classes)
    assert [each.value for each in found.estimates.values()] == pytest.approx(
        [
            accuracy := metrics.accuracy_score(labels, guesses),
            metrics.recall_score(labels, guesses, labels=named, average="macro"),
            metrics.f1_score(labels, guesses, labels=named, average="macro"),
            metrics.roc_auc_score(labels[polar], scores[polar]),
        ]
    )
    confusion = metrics.confusion_matrix(labels, guesses, labels=[0, 1])
    assert list(found.confusion.values()) == confusion.ravel().tolist()
    assert found.no_label == (scores == 0).sum() > 0
    assert found.majority_baseline == np.mean(labels == 1)
    assert found.calibration_error == pytest.approx(
        calibration_error(expit(scores[polar]), labels[polar])
    )
    _, low, high = found.estimates["accuracy"]
    assert high - low == pytest.approx(3.92 * np.sqrt(accuracy * (1 - accuracy) / 600), rel=0.15)


def test_one_class_has_only_an_accuracy():
    found = measured([-1, 1, 1, 1], [1] * 4, [0, 1, 1, 1]).estimates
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
def test_a_planted_share_and_accuracy_are_recovered_without_labels(share):
    rng = np.random.default_rng(0)
    is_positive = rng.random(20_000) < share
    log_odds = rng.normal(np.where(is_positive, 2, -2), 2)  # Calibrated, as the variance is 2 * 2.
    assert likeliest_mix(log_odds, np.ones(20_000)) == pytest.approx(share, abs=0.015)
    recalls = np.mean(log_odds[is_positive] > 0), np.mean(log_odds[~is_positive] <= 0)
    assert np.mean(expected_accuracy(log_odds)) == pytest.approx(np.mean(recalls), abs=0.02)


@pytest.mark.parametrize("log_odds", [[], [0] * 500, [7], [40] * 500, [-60, 60] * 50])
def test_degenerate_scores_have_a_sane_range(log_odds):
    low, high = expected_accuracy(np.array(log_odds, float))
    assert 0.4 < low < high <= 1 and high - low <= 0.08
