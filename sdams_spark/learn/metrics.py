"""How good labels and scores are. `measure` takes a histogram, so that any number fits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.linear import Vector

CLASSES = ("negative", "positive", "neutral")
_NEUTRAL, NO_LABEL = 2, 3
_RESAMPLES, _BANDS = 1000, 10
_NAMES = ("accuracy", "balanced_accuracy", "macro_f1", "auc")


class Histogram(NamedTuple):
    """Cells of alike reviews. Classes are indices into `CLASSES`, or `NO_LABEL`."""

    score: Vector
    actual: NDArray
    predicted: NDArray
    probability: Vector
    """The cell's mean."""
    reviews: NDArray


class Estimate(NamedTuple):
    """A value with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class Band(NamedTuple):
    """The positive and negative reviews whose probability is in one tenth of the range."""

    reviews: int
    mean_probability: float
    positive_share: float


@dataclass(frozen=True)
class Metrics:
    """A review that got no label counts as wrong."""

    table: NDArray
    """(actual, predicted): how many reviews."""
    estimates: dict[str, Estimate | None]
    """None for a measure that needs two classes, when there is only one."""
    calibration: list[Band]

    @property
    def reviews(self) -> int:
        return int(self.table.sum())

    @property
    def no_label(self) -> int:
        return int(self.table[:, NO_LABEL].sum())

    @property
    def confusion(self) -> dict[str, int]:
        cells = ("true_negative", "false_positive", "false_negative", "true_positive")
        return dict(zip(cells, self.table[:2, :2].ravel().tolist(), strict=True))

    @property
    def recall(self) -> dict[str, float]:
        rows = enumerate(zip(CLASSES, self.table, strict=True))
        return {name: float(row[at] / row.sum()) for at, (name, row) in rows if row.any()}

    @property
    def majority_baseline(self) -> float:
        return float(self.table.sum(axis=1).max() / self.reviews)

    @property
    def calibration_error(self) -> float:
        gaps = sum(b.reviews * abs(b.mean_probability - b.positive_share) for b in self.calibration)
        return gaps / max(sum(band.reviews for band in self.calibration), 1)


def measure(cells: Histogram, seed: int) -> Metrics:
    total, rng = int(cells.reviews.sum()), np.random.default_rng(seed)
    ranks = np.unique(cells.score, return_inverse=True)[1]
    draws = (rng.multinomial(total, cells.reviews / total) for _ in range(_RESAMPLES))
    resampled = np.array([_measures(cells, ranks, draw) for draw in draws])
    values = _measures(cells, ranks, cells.reviews).tolist()
    estimates = {
        name: None if np.isnan(x) else Estimate(x, *np.nanpercentile(xs, (2.5, 97.5)).tolist())
        for name, x, xs in zip(_NAMES, values, resampled.T, strict=True)
    }
    return Metrics(_table(cells, cells.reviews), estimates, _bands(cells))


def has_both_classes(labels: Vector) -> bool:
    return bool((labels > 0).any() and (labels < 0).any())


def class_weights(labels: Vector) -> Vector:
    """Weights with a mean of 1 that give both classes the same total."""
    if not has_both_classes(labels):
        return np.ones(len(labels))
    share = (labels > 0).mean()
    return 0.5 / np.where(labels > 0, share, 1 - share)


def balanced_accuracy(labels: Vector, scores: Vector) -> float:
    """The mean of the two classes' recalls."""
    return float(np.average((scores > 0) == (labels > 0), weights=class_weights(labels)))


def calibration_error(probabilities: Vector, labels: Vector) -> float:
    """Expected calibration error, over bands of equal width in the probability of positive."""
    gaps = np.bincount(_band_of(probabilities), probabilities - (labels > 0))
    return float(np.abs(gaps).sum() / len(labels))


def _band_of(probabilities: Vector) -> NDArray:
    return np.minimum((probabilities * _BANDS).astype(int), _BANDS - 1)


def _bands(cells: Histogram) -> list[Band]:
    band, polar = _band_of(cells.probability), cells.reviews * (cells.actual != _NEUTRAL)
    sums = (np.bincount(band, polar * each) for each in (1, cells.probability, cells.actual))
    return [Band(int(n), float(p / n), float(y / n)) for n, p, y in zip(*sums, strict=True) if n]


def _table(cells: Histogram, counts: NDArray) -> NDArray:
    shape = (len(CLASSES), NO_LABEL + 1)
    at = cells.actual * shape[1] + cells.predicted
    return np.bincount(at, counts, np.prod(shape)).astype(int).reshape(shape)


def _measures(cells: Histogram, ranks: NDArray, counts: NDArray) -> Vector:
    table = _table(cells, counts)
    is_seen = table.any(axis=1)
    right, actual = table.diagonal()[is_seen], table.sum(axis=1)[is_seen]
    predicted, accuracy = table.sum(axis=0)[:NO_LABEL][is_seen], right.sum() / actual.sum()
    if is_seen.sum() < 2:
        return np.array([accuracy, np.nan, np.nan, np.nan])
    negatives, positives = (np.bincount(ranks, counts * (cells.actual == y)) for y in (0, 1))
    pairs = negatives.sum() * positives.sum()
    auc = positives @ (np.cumsum(negatives) - negatives / 2) / pairs if pairs else np.nan
    return np.array(
        [accuracy, np.mean(right / actual), np.mean(2 * right / (actual + predicted)), auc]
    )
