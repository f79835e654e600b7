"""The one place that turns a model's log-odds into a label and a probability."""

import math

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NEGATIVE, NEUTRAL, POSITIVE = LABELS = ("negative", "neutral", "positive")
Band = tuple[float, float]
"""The log-odds between which a text is neutral."""
NO_NEUTRAL: Band = (0.0, 0.0)
# Chosen on three-star reviews and neutral sentences.
_HALF_WIDTH, _LEAN, _LEAST_REACH = 0.8, 0.75, 0.3


def neutral_band(positive_share: float | None) -> Band:
    """The log-odds that count as neutral. They lie below zero if most reviews are positive."""
    share = min(max(0.5 if positive_share is None else positive_share, 0.1), 0.9)
    middle = -_LEAN * math.log(share / (1 - share))
    return min(middle - _HALF_WIDTH, -_LEAST_REACH), max(middle + _HALF_WIDTH, _LEAST_REACH)


def verdicts(
    log_odds: NDArray, has_evidence: NDArray[np.bool_], is_blank: NDArray[np.bool_], band: Band
) -> dict[str, pa.Array]:
    """`label`, which is null without evidence, and `probability`."""
    low, high = band
    classes = pa.array(
        (log_odds > low).astype(int) + (log_odds > high), mask=is_blank | ~has_evidence
    )
    probabilities = np.exp(-np.logaddexp(0, -log_odds))
    return {
        "label": pa.array(LABELS).take(classes),
        "probability": pa.array(probabilities, mask=is_blank),
    }
