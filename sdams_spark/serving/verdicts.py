"""The one place that turns a model's log-odds into a label and a probability."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

NEGATIVE, NEUTRAL, POSITIVE = LABELS = ("negative", "neutral", "positive")
NEUTRAL_LOG_ODDS = (-1.0, 1.0)
"""Between these, a text is neutral. Chosen on three-star reviews and neutral sentences."""


def verdicts(
    log_odds: NDArray, has_evidence: NDArray[np.bool_], is_blank: NDArray[np.bool_], neutral: bool
) -> dict[str, pa.Array]:
    """`label`, which is null without evidence, and `probability`."""
    low, high = NEUTRAL_LOG_ODDS if neutral else (0.0, 0.0)
    classes = pa.array(
        (log_odds > low).astype(int) + (log_odds > high), mask=is_blank | ~has_evidence
    )
    probabilities = np.exp(-np.logaddexp(0, -log_odds))
    return {
        "label": pa.array(LABELS).take(classes),
        "probability": pa.array(probabilities, mask=is_blank),
    }
