"""From raw scores to a threshold, to probabilities, and to estimates of accuracy and class mix."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.metrics import class_weights
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.text.terms.vocabulary import Documents

# Chosen on the tuning domains.
_USUAL_GAP, _SHRINKING = 3.0, 0.3
_HALF_RANGE = 0.04
_LEAST_OPINION, _MOST_DISSENT = 0.7, 0.6
_MIDDLE, _IMPURITY = 0.55, 0.1
_HALF_TRUSTED = 5
_NOISE = 0.15
"""A threshold is shrunk towards zero, by half if it is this share of the gap between medians."""

_KNOTS = np.array([-6, -3.5, -2, -1, 0, 1, 2, 3.5, 6])
"""Log-odds are counted in a histogram, each split between the two knots that are nearest."""
# Chosen on pools from 2% to 98% positive, of 28 domains in 8 languages. A blend has the factors of
# the model's log-odds and of its general score, and a constant.
_ADAPTED, _GENERAL, _UNBLENDED = np.array([[1.7, 0, -0.2], [0, 1.35, -0.24], [1, 0, 0]])
_LEAST_GENERAL, _LOPSIDED = 0.6, 1.15
_USUAL_SEED = 4.9
"""A seed's usual weight in those pools, of 500 reviews each. With more text it is lower."""
_HALF_TRUSTED_LABELS, _SEEDED = 300, 0.3
_PRAISE_BONUS = 0.19
"""Praise is better evidence than blame, since a happy review may well describe a problem."""


def expected_accuracy(log_odds: Vector) -> tuple[float, float]:
    """A range for the balanced accuracy with no label: each class's expected recall, averaged."""
    chances = expit(log_odds + logit(likeliest_mix(log_odds, np.ones(len(log_odds)))))
    hits = (chances @ (log_odds > 0) + 0.5) / (chances.sum() + 1)
    rejections = ((1 - chances) @ (log_odds <= 0) + 0.5) / ((1 - chances).sum() + 1)
    middle = round(min(float(hits + rejections) / 2, 1 - _HALF_RANGE), 3)
    return round(middle - _HALF_RANGE + 0.001, 3), round(middle + _HALF_RANGE, 3)


def usual_slope(scores: Vector) -> float:
    """The log-odds per unit of score, for sdams-plus with no labels.

    Its scores grow with the amount of text faster than its accuracy does, so they are shrunk
    towards their typical size.
    """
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


def anchored_threshold(text: Documents, seeds: Vector, evidence: Vector) -> float:
    """A threshold for `evidence`, (texts,), that does not depend on the class mix.

    It lies between the medians of two groups: the texts that the seeds clearly call positive, and
    those that they clearly call negative. The smaller group holds more mislabeled texts, so the
    threshold is moved towards its median. With small groups it is shrunk towards zero.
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
    """(2, texts): whether the seeds clearly call each text positive, and clearly negative.

    One side's seeds must add up to `least`, and the other's to at most `dissent` times as much.
    """
    opinions = np.array([text.terms @ np.maximum(side * seeds, 0) for side in (1, -1)])
    return (opinions >= least) & (opinions[::-1] <= dissent * opinions)


def estimate_mix(
    model: LinearModel, log_odds: Vector, weights: Vector, domain: Domain, seeds: Vector
) -> float:
    """The share of the domain's reviews that are positive. The vectors are by row of its text.

    If nearly all reviews are of one class, an adapted model sorts that class by topic, and labels
    too many as the other. Its general weights rank reviews less well, but no mix of the text moves
    them. So the estimate is made from a blend of the two.
    """
    text = domain.text
    if np.sum(text.terms @ np.abs(seeds) > 0) <= _SEEDED * len(text):
        return likeliest_mix(log_odds, weights)
    general, used = text.scores(model.from_global), text.uses * seeds
    scores = np.c_[log_odds, general + _PRAISE_BONUS * np.abs(general), np.ones(len(text))]
    seed_weight = float(used @ model.from_global / (used @ seeds))
    by_general = _GENERAL * [1, _USUAL_SEED / max(seed_weight, 1), 1]

    # The rarer one class is, the more the general score counts; the more labels, the less.
    lopsided = abs(logit(likeliest_mix(scores @ by_general, weights))) / _LOPSIDED
    general_part = np.clip(lopsided, _LEAST_GENERAL, 1)
    blend = (1 - general_part) * _ADAPTED + general_part * by_general
    trust = len(domain.labels) / (len(domain.labels) + _HALF_TRUSTED_LABELS)
    return likeliest_mix(scores @ ((1 - trust) * blend + trust * _UNBLENDED).round(3), weights)


def likeliest_mix(log_odds: Vector, weights: Vector) -> float:
    """The likeliest share of positive reviews (Saerens et al. 2002), found by bisection.

    NaN log-odds are left out. A pseudo-count of a half for each class keeps it off 0 and 1.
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
