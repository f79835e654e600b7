"""From scores to probabilities, and to the share of a class."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from sdams_spark.learn.metrics import class_weights
from sdams_spark.model.linear import Vector

# Chosen on the tuning domains.
_USUAL_GAP, _SHRINKING = 3.0, 0.3
_HALF_RANGE = 0.04


class Outlook(NamedTuple):
    """What a domain's calibrated log-odds imply, without any label."""

    positive_share: float
    recall: tuple[float, float]
    """Of the positive and of the negative reviews."""

    @property
    def accuracy_range(self) -> tuple[float, float]:
        middle = round(min(float(np.mean(self.recall)), 1 - _HALF_RANGE), 3)
        return round(middle - _HALF_RANGE + 0.001, 3), round(middle + _HALF_RANGE, 3)


def outlook(log_odds: Vector) -> Outlook:
    """The likeliest share, by expectation maximisation (Saerens et al. 2002), and the recalls.

    One imagined review of each class, half right, keeps all three off 0 and 1.
    """
    share = 0.5
    for _ in range(100):
        chances = expit(log_odds + logit(share))
        share = (chances.sum() + 1) / (len(chances) + 2)
    hits = (chances @ (log_odds > 0) + 0.5) / (chances.sum() + 1)
    rejections = ((1 - chances) @ (log_odds <= 0) + 0.5) / ((1 - chances).sum() + 1)
    return Outlook(float(share), (float(hits), float(rejections)))


def usual_slope(scores: Vector) -> float:
    """For sdams-plus, whose weights grow with the amount of text faster than its accuracy does."""
    sides = [np.abs(side).mean() for side in (scores[scores > 0], scores[scores < 0]) if len(side)]
    gap = max(float(np.mean(sides)) if sides else 0.0, 0.5)
    return float((_USUAL_GAP / gap) ** _SHRINKING)


def fit_slope(scores: Vector, labels: Vector) -> float:
    """Platt scaling through zero, so that a probability above a half is a score above zero.

    The scores must come from reviews that the model did not train on. Platt's softened targets
    keep the slope finite when they separate the classes.
    """
    spread = np.abs(scores).mean()
    if not spread:
        return 1.0
    margins, weights = labels * scores / spread, class_weights(labels)
    doubt = 1 / (len(labels) / 2 + 2)

    def log_loss(slope: float) -> float:
        return float(weights @ (np.logaddexp(0, -slope * margins) + doubt * slope * margins))

    return float(minimize_scalar(log_loss, bounds=(0.01, 50), method="bounded").x / spread)
