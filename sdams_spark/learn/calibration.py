"""From scores to probabilities, and to the share of a class."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, logit

from sdams_spark.learn.losses import Vector
from sdams_spark.learn.sources import class_weights

# Of sdams-plus's scores, on the tuning domains.
USUAL_SLOPE = 0.8
_SLOPE_SPREAD = 0.15
_CENTRE_SPREAD = 0.25
_MOST_REVIEWS = 1000
"""Scores are not quite bell curves, so more reviews than this do not outweigh the priors more."""


class Mixture(NamedTuple):
    positive_share: float
    centre: float
    """The score halfway between the classes."""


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


def fit_mixture(scores: Vector) -> Mixture:
    """Read unlabeled scores as two bell curves of one width, one for each class.

    Unlike a count of positive scores, the share is not pulled towards a half by errors, nor
    tilted when a domain's wording shifts every score. Priors keep few or blurred scores near
    what is usual, and one imagined review of each class keeps the share off 0 and 1.
    """
    weight = min(1.0, _MOST_REVIEWS / max(len(scores), 1))

    def cost(parameters: Vector) -> float:
        odds, centre, log_gap, log_width = parameters
        log_p, log_q = log_expit(odds), log_expit(-odds)
        z, gap = (scores - centre) / np.exp(log_width), np.exp(log_gap - log_width)
        densities = np.logaddexp(log_p - (z - gap) ** 2 / 2, log_q - (z + gap) ** 2 / 2) - log_width
        log_slope = np.log(2 / USUAL_SLOPE) + log_gap - 2 * log_width
        priors = (centre / _CENTRE_SPREAD) ** 2 + (log_slope / _SLOPE_SPREAD) ** 2
        return float(priors / 2 - log_p - log_q - weight * densities.sum())

    start = [logit(((scores > 0).sum() + 1) / (len(scores) + 2)), 0, 1, 1]
    odds, centre, *_ = minimize(cost, start, bounds=[(-9, 9), (-9, 9), (-3, 5), (-3, 5)]).x
    return Mixture(float(expit(odds)), float(centre))
