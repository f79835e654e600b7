"""From scores to probabilities, and to the share of a class."""

import numpy as np
from scipy.optimize import minimize_scalar

from sdams_spark.learn.losses import Vector
from sdams_spark.learn.sources import class_weights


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


def estimate_share(log_odds: Vector) -> float:
    """The likeliest share of positive reviews, given log-odds that assume equal classes.

    Unlike a count of positive scores, errors do not pull it towards a half (Saerens et al. 2002).
    One imagined review of each class keeps it off 0 and 1.
    """

    def negative_log_likelihood(share: float) -> float:
        log_p, log_q = np.log(share), np.log1p(-share)
        return -np.logaddexp(log_p + log_odds, log_q).sum() - log_p - log_q

    return float(minimize_scalar(negative_log_likelihood, bounds=(0, 1), method="bounded").x)
