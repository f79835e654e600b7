"""What a finished model of any method says of its domain, and of itself."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import DomainFit
from sdams_spark.learn.share_estimate import estimate_share, share_terms
from sdams_spark.learn.verdict import find_weaknesses
from sdams_spark.model.linear import Vector
from sdams_spark.model.share_odds import UNBLENDED, Blend, share_odds

# Chosen on pools from 2% to 98% positive, of 28 domains in 8 languages.
_DOUBT, _UNADAPTED_DOUBT, _WEAK_DOUBT = 0.075, 0.12, 0.15
_ADAPTED, _GENERAL = np.array([1.7, 0, -0.2]), np.array([0, 1.35, -0.24])
_LEAST_GENERAL, _LOPSIDED = 0.6, 1.15
_USUAL_SEED = 4.9
"""What a seed weighed in those pools of 500 reviews. It fades as the text grows."""
_HALF_TRUSTED_LABELS, _SEEDED = 300, 0.3


def assessed(fit: DomainFit, domain: Domain, seeds: Vector) -> DomainFit:
    """With its verdict, and its positive share as any later reading of the reviews will find it."""
    text, model = domain.text, fit.model
    scores, general = model.scores(text), text.scores(model.from_global)
    log_odds = np.where(text.terms @ np.abs(model.weights) > 0, model.slope * scores, np.nan)
    is_adapted = fit.own_votes is not None
    unaided = scores if fit.own_votes is None else scores - fit.own_votes
    weaknesses = list(find_weaknesses(fit, text, unaided, seeds, domain.reviews))
    is_at_chance = any(each.is_fatal for each in weaknesses)
    doubt = _DOUBT if is_adapted else _UNADAPTED_DOUBT
    if weaknesses:
        doubt = 1.0 if is_at_chance else _WEAK_DOUBT

    is_seeded = np.sum(text.terms @ np.abs(seeds) > 0) > _SEEDED * len(text)
    blend = UNBLENDED
    if is_adapted and is_seeded:
        used = text.uses * seeds
        seed_weight = used @ model.from_global / (used @ seeds)
        blend = _blend(log_odds, general, float(seed_weight), domain)
    sums = domain.stands_for @ share_terms(share_odds(log_odds, general, blend), doubt)
    return replace(
        fit,
        weaknesses=[each.reason for each in weaknesses],
        is_at_chance=is_at_chance,
        expected_accuracy=None if is_at_chance else fit.expected_accuracy,
        judged=float(domain.stands_for @ ~np.isnan(log_odds)),
        judged_positive=float(domain.stands_for @ (log_odds > 0)),
        doubt=doubt,
        share_blend=blend,
        share_sums=sums.round(3).tolist(),
        positive_share=float(estimate_share(sums).value) if is_adapted and sums.any() else None,
    )


def _blend(log_odds: Vector, general: Vector, seed_weight: float, domain: Domain) -> Blend:
    """The general part counts more as the text is more lopsided, and less as it has labels."""
    by_general = _GENERAL * [1, _USUAL_SEED / max(seed_weight, 1), 1]
    sums = domain.stands_for @ share_terms(share_odds(log_odds, general, tuple(by_general)), 0)
    way = np.clip(abs(logit(estimate_share(sums).value)) / _LOPSIDED, _LEAST_GENERAL, 1)
    trust = len(domain.labels) / (len(domain.labels) + _HALF_TRUSTED_LABELS)
    blend = (1 - trust) * ((1 - way) * _ADAPTED + way * by_general) + trust * np.array(UNBLENDED)
    return tuple(np.nan_to_num(blend).round(3).tolist())
