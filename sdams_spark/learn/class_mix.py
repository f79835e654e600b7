"""Estimates the share of a domain's reviews that are positive, with no labels.

If nearly all reviews are of one class, an adapted model sorts that class by topic, and labels too
many as the other. Its general weights rank reviews less well, but no mix of the text moves them.
So the estimate is made from a blend of the two.
"""

import numpy as np
from scipy.special import logit

from sdams_spark.learn.domain import Domain
from sdams_spark.model.linear import LinearModel, Vector

_KNOTS = np.array([-6, -3.5, -2, -1, 0, 1, 2, 3.5, 6])
"""Log-odds are counted in a histogram, each split between the two knots that are nearest."""
# Chosen on pools from 2% to 98% positive, of 28 domains in 8 languages. A blend has the factors of
# the model's log-odds and of its general score, and a constant.
_ADAPTED, _GENERAL, _UNBLENDED = np.array([[1.7, 0, -0.2], [0, 1.35, -0.24], [1, 0, 0]])
_LEAST_GENERAL, _LOPSIDED = 0.6, 1.15
_USUAL_SEED = 4.9
"""What a seed weighed in those pools of 500 reviews. It fades as the text grows."""
_HALF_TRUSTED_LABELS, _SEEDED = 300, 0.3
_PRAISE_BONUS = 0.19
"""Praise is better evidence than blame, since a happy review may well describe a problem."""


def estimate_mix(
    model: LinearModel, log_odds: Vector, weights: Vector, domain: Domain, seeds: Vector
) -> float:
    """`log_odds` and `weights` are for each row of the domain's text."""
    text = domain.text
    if np.sum(text.terms @ np.abs(seeds) > 0) <= _SEEDED * len(text):
        return likeliest_mix(log_odds, weights)
    general, used = text.scores(model.from_global), text.uses * seeds
    scores = np.c_[log_odds, general + _PRAISE_BONUS * np.abs(general), np.ones(len(text))]
    seed_weight = float(used @ model.from_global / (used @ seeds))
    by_general = _GENERAL * [1, _USUAL_SEED / max(seed_weight, 1), 1]

    # The general score counts more as the text is more lopsided, and less as it has labels.
    lopsided = abs(logit(likeliest_mix(scores @ by_general, weights))) / _LOPSIDED
    general_part = np.clip(lopsided, _LEAST_GENERAL, 1)
    blend = (1 - general_part) * _ADAPTED + general_part * by_general
    trust = len(domain.labels) / (len(domain.labels) + _HALF_TRUSTED_LABELS)
    return likeliest_mix(scores @ ((1 - trust) * blend + trust * _UNBLENDED).round(3), weights)


def likeliest_mix(log_odds: Vector, weights: Vector) -> float:
    """The fixed point of Saerens et al. (2002), by bisection. NaN log-odds are left out.

    Half an imagined review of each class keeps it off 0 and 1.
    """
    known = ~np.isnan(log_odds)
    counts = np.array(
        [weights[known] @ np.interp(log_odds[known], _KNOTS, knot) for knot in np.eye(len(_KNOTS))]
    )
    share = 0.5
    for step in 0.5 ** np.arange(2, 20):
        odds = share / (1 - share) * np.exp(_KNOTS)
        implied = (counts @ (odds / (1 + odds)) + 0.5) / (counts.sum() + 1)
        share += step if implied > share else -step
    return float(share)
