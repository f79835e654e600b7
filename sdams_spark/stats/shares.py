"""The positive share: a plain count, with a range for chance and for the model's error."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdams_spark.store.manifest import ModelRecord

Z = 1.96
SEPARATION = 0.7
"""A usual model's true positive rate less its false positive rate (Youden's J)."""


class Share(NamedTuple):
    """Each is NaN where no review was judged."""

    value: NDArray
    low: NDArray
    high: NDArray


class ModelError(NamedTuple):
    """If a model labels a share p positive, about (p - false_positives) / SEPARATION truly are."""

    false_positives: float
    margin: float
    """How far that correction (Rogan and Gladen 1978) may itself be off."""

    @classmethod
    def of(cls, records: Sequence[ModelRecord], reviews: Sequence[float]) -> "ModelError":
        """Of a domain's models together, each of which read so many reviews."""
        if not sum(reviews):
            return cls(0.0, 1.0)
        errors = [(_false_positives(each), each.doubt) for each in records]
        return cls(*np.average(errors, axis=0, weights=reviews).tolist())


def positive_share(
    positive: ArrayLike,
    judged: ArrayLike,
    error: ModelError,
    rated_positive: ArrayLike = 0,
    rated: ArrayLike = 0,
    distinct_share: ArrayLike = 1,
) -> Share:
    """`rated` are those of the `judged` whose verdict is a rating, on which no model can err.

    The range joins Wilson's interval, which copies do not narrow, with the model's error. A model's
    count leans towards a half, and misses praise more often than it invents any.
    """
    k, n = np.asarray(positive), np.where(judged, judged, np.nan)
    value, size, unrated = k / n, n * distinct_share, n - rated
    middle = (value * size + Z**2 / 2) / (size + Z**2)
    reach = Z * np.sqrt(size * value * (1 - value) + Z**2 / 4) / (size + Z**2)

    counted = (k - rated_positive) / np.maximum(unrated, 1)
    lean = np.clip((counted - error.false_positives) / SEPARATION, 0, 1) - counted
    below, above = np.maximum(error.margin - lean, 0), np.maximum(lean, 0) + error.margin
    low = value - np.hypot(value - middle + reach, below * unrated / n)
    high = value + np.hypot(middle + reach - value, above * unrated / n)
    return Share(value, np.maximum(low, 0), np.minimum(high, 1))


def stored_share(records: Iterable[ModelRecord]) -> Share | None:
    """Of the reviews that one domain's models were trained on. Earlier releases kept no counts."""
    if not (counted := [each for each in records if each.judged]):
        return None
    judged = [each.judged for each in counted]
    positive = sum(each.judged_positive for each in counted)
    return positive_share(positive, sum(judged), ModelError.of(counted, judged))


def _false_positives(record: ModelRecord) -> float:
    """The rate that reconciles the model's labels with its domain's estimated mix, if known."""
    if record.positive_share is None or not record.judged:
        return (1 - SEPARATION) / 2
    return record.judged_positive / record.judged - SEPARATION * record.positive_share
