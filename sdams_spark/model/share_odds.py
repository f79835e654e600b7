"""The log-odds from which shares are estimated, which need not be those that give the labels.

Evidence from a lopsided text sorts its one large class by topic, and so invents the other class.
The general part of a model ranks reviews less well, but no mix of the text can move it.
"""

import numpy as np

from sdams_spark.model.linear import Vector

Blend = tuple[float, float, float]
"""The factors of the model's log-odds and of its general part's score, and a constant."""
UNBLENDED: Blend = (1.0, 0.0, 0.0)
_BEND = 0.19
"""Praise is better evidence than blame, since a happy review may well describe a problem."""


def share_odds(log_odds: Vector, general_scores: Vector, blend: Blend) -> Vector:
    """`general_scores` are by the weights `from_global` alone."""
    general = general_scores + _BEND * np.abs(general_scores)
    return blend[0] * log_odds + blend[1] * general + blend[2]
