"""Where the text's evidence turns from negative to positive, whatever the mix of the text."""

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.vocabulary import Documents

# Chosen on the tuning domains.
_LEAST_OPINION, _MOST_DISSENT = 0.7, 0.6
_MIDDLE, _IMPURITY = 0.55, 0.1
_HALF_TRUSTED = 5
_NOISE = 0.15
"""A threshold that is this near to zero, as a share of the gap between the medians, counts half."""


def anchored_threshold(text: Documents, seeds: Vector, evidence: Vector) -> float:
    """Between the medians of `evidence` in the texts that the seeds plainly praise and blame.

    A median does not depend on how many such texts there are, nor on what else is there. Only,
    the smaller group holds more strays from the larger, so the threshold keeps nearer to it.
    """
    sides = plain_sides(text, seeds, _LEAST_OPINION, _MOST_DISSENT)
    happy, unhappy = (evidence[side] for side in sides)
    if not (fewer := min(len(happy), len(unhappy))):
        return 0.0
    way = _MIDDLE - _IMPURITY * (len(happy) - len(unhappy)) / (len(happy) + len(unhappy))
    high, low = np.median(happy), np.median(unhappy)
    threshold = (way * high + (1 - way) * low) * fewer / (fewer + _HALF_TRUSTED)
    return float(threshold**3 / (threshold**2 + (_NOISE * (high - low)) ** 2)) if threshold else 0.0


def plain_sides(text: Documents, seeds: Vector, least: float, dissent: float) -> NDArray[np.bool_]:
    """(2, texts): which hold this much praise, or blame, and at most that share of the other."""
    opinions = np.array([text.terms @ np.maximum(side * seeds, 0) for side in (1, -1)])
    return (opinions >= least) & (opinions[::-1] <= dissent * opinions)
