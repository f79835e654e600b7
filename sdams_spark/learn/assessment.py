"""What a finished model of any method says of its domain, and of itself."""

from dataclasses import replace

import numpy as np

from sdams_spark.learn.class_mix import estimate_mix
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import DomainFit
from sdams_spark.learn.verdict import find_weaknesses
from sdams_spark.model.linear import Vector
from sdams_spark.text.copies import campaigns

_DOUBT, _UNADAPTED_DOUBT, _WEAK_DOUBT = 0.06, 0.12, 0.15
"""The first is the least with which a share's range held 9 times in 10 on the tuning domains."""


def assessed(fit: DomainFit, domain: Domain, seeds: Vector) -> DomainFit:
    """With its verdict, the count of its labels, and its domain's mix, both without campaigns."""
    text, model = domain.text, fit.model
    scores = model.scores(text)
    log_odds = np.where(text.terms @ np.abs(model.weights) > 0, model.slope * scores, np.nan)
    is_adapted = fit.own_votes is not None
    unaided = scores if fit.own_votes is None else scores - fit.own_votes
    weaknesses = list(find_weaknesses(fit, text, unaided, seeds, domain.reviews))
    is_at_chance = any(each.is_fatal for each in weaknesses)
    doubt = _DOUBT if is_adapted else _UNADAPTED_DOUBT
    if weaknesses:
        doubt = 1.0 if is_at_chance else _WEAK_DOUBT

    counted = np.where(np.isnan(log_odds) | (campaigns(text.terms) >= 0), 0, domain.stands_for)
    has_mix = is_adapted and counted.any()
    return replace(
        fit,
        weaknesses=[each.reason for each in weaknesses],
        is_at_chance=is_at_chance,
        expected_accuracy=None if is_at_chance else fit.expected_accuracy,
        judged=float(counted.sum()),
        judged_positive=float(counted @ (log_odds > 0)),
        doubt=doubt,
        positive_share=estimate_mix(model, log_odds, counted, domain, seeds) if has_mix else None,
    )
