"""How good scores are against labels, from a histogram, so that any number of reviews fits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.learn.losses import Vector

_RESAMPLES = 1000
_NAMES = ("accuracy", "balanced_accuracy", "macro_f1", "auc")


class Estimate(NamedTuple):
    """A value with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Metrics:
    reviews: int
    estimates: dict[str, Estimate | None]
    """None for a measure that needs both classes, when there is only one."""
    confusion: dict[str, int]


def measure(scores: Vector, counts: NDArray, seed: int) -> Metrics:
    """`scores` ascend; `counts` has a row of negative reviews at each, then one of positive."""
    total, rng = int(counts.sum()), np.random.default_rng(seed)
    draws = (rng.multinomial(total, counts.ravel() / total) for _ in range(_RESAMPLES))
    resampled = np.array([_measures(scores, draw.reshape(2, -1)) for draw in draws])
    estimates = {
        name: None if np.isnan(x) else Estimate(x, *np.nanpercentile(xs, (2.5, 97.5)).tolist())
        for name, x, xs in zip(_NAMES, _measures(scores, counts).tolist(), resampled.T, strict=True)
    }
    cells = ("true_negative", "false_positive", "false_negative", "true_positive")
    confusion = _confusion(scores, counts).ravel().tolist()
    return Metrics(total, estimates, dict(zip(cells, confusion, strict=True)))


def calibration_error(probabilities: Vector, labels: Vector, bins: int = 10) -> float:
    """Expected calibration error, over bins of equal width in the probability of positive."""
    bin_of = np.minimum((probabilities * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, probabilities - (labels > 0))).sum() / len(labels))


def _confusion(scores: Vector, counts: NDArray) -> NDArray:
    """(actual, predicted), negative first."""
    return np.column_stack([counts @ (scores <= 0), counts @ (scores > 0)])


def _measures(scores: Vector, counts: NDArray) -> Vector:
    confusion = _confusion(scores, counts)
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    accuracy = right.sum() / actual.sum()
    if not actual.all():
        return np.array([accuracy, np.nan, np.nan, np.nan])
    negatives, positives = counts
    auc = positives @ (np.cumsum(negatives) - negatives / 2) / actual.prod(dtype=float)
    return np.array(
        [accuracy, np.mean(right / actual), np.mean(2 * right / (actual + predicted)), auc]
    )
