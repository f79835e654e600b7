"""The one estimate of the share of positive reviews: a count of labels, corrected for errors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Z = 1.96
_MIN_SEPARATION = 0.3
"""A model that hardly tells the classes apart would blow any noise up."""


class Share(NamedTuple):
    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def estimate_share(
    recall: tuple[float, float] | None, positive: ArrayLike, negative: ArrayLike
) -> Share:
    """From counts of labels, given the model's recall of positive and of negative reviews.

    Errors pull a count towards a half. Rogan and Gladen's correction undoes that, for the count
    and for its 95% Wilson interval, which covers the noise of sampling but not the recalls'.
    """
    total = np.add(positive, negative, dtype=float)
    seen = np.divide(positive, np.maximum(total, 1))
    middle = (seen * total + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * np.sqrt(total * seen * (1 - seen) + _Z**2 / 4) / (total + _Z**2)
    hits, rejections = recall or (1.0, 1.0)
    separation = max(hits + rejections - 1, _MIN_SEPARATION)
    rates = np.array([np.where(total > 0, seen, np.nan), middle - reach, middle + reach])
    return Share(*np.clip(0.5 + (rates - (1 + hits - rejections) / 2) / separation, 0, 1))
