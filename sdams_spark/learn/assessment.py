"""Checks a trained model of any method for weaknesses, and estimates its domain's class mix."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sdams_spark.learn.calibration import estimate_mix, plain_sides
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.junk_filter import NO_OPINION
from sdams_spark.learn.method import DomainFit
from sdams_spark.model.linear import Vector
from sdams_spark.text.copies import campaigns
from sdams_spark.text.terms.vocabulary import Documents

_MOST_COPIED = 0.25
"""If more of a domain's texts than this are near copies, that is normal for it, not a campaign."""
_DOUBT, _UNADAPTED_DOUBT, _WEAK_DOUBT = 0.06, 0.12, 0.15
"""The margins of a share's range. With the first, 9 in 10 ranges held on the tuning domains."""
_ENOUGH_REVIEWS, _FEWEST_JUDGED = 100, 20
_MOSTLY, _NEARLY_ALL = 0.6, 0.85
_PLAIN_OPINION, _PLAIN_DISSENT = 1.5, 0.3
_POOR_ACCURACY = 0.7
_COLLAPSED = 0.7
"""Well over half: if all reviews are negative, many that the seeds call positive are not."""
_THIN, _BARE = 0.012, 0.004
"""Seeds per token. Reviews have 0.02 to 0.1, news 0.01, and a misread language 0.002."""


class Weakness(NamedTuple):
    reason: str
    is_fatal: bool = False
    """Whether it leaves the model no better than a coin."""


def assessed(fit: DomainFit, domain: Domain, seeds: Vector) -> DomainFit:
    """With its verdict, the count of its labels, and its domain's mix, both without campaigns."""
    text, model = domain.text, fit.model
    scores = model.scores(text)
    log_odds = np.where(text.terms @ np.abs(model.weights) > 0, model.slope * scores, np.nan)
    is_adapted = fit.self_influence is not None
    leave_one_out = scores if fit.self_influence is None else scores - fit.self_influence
    weaknesses = list(_find_weaknesses(fit, text, leave_one_out, seeds, domain.reviews))
    is_at_chance = any(each.is_fatal for each in weaknesses)
    doubt = _DOUBT if is_adapted else _UNADAPTED_DOUBT
    if weaknesses:
        doubt = 1.0 if is_at_chance else _WEAK_DOUBT

    is_copied = campaigns(text.terms) >= 0
    is_copied &= is_copied.sum() < _MOST_COPIED * len(text)
    counted = np.where(np.isnan(log_odds) | is_copied, 0, domain.stands_for)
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


def _find_weaknesses(
    fit: DomainFit, text: Documents, scores: Vector, seeds: Vector, reviews: int
) -> Iterator[Weakness]:
    """`scores` are those of `text`, a sample of `reviews` reviews, by leave-one-out."""
    is_judged = len(text) >= _FEWEST_JUDGED
    unlabeled = np.mean(text.terms @ np.abs(fit.model.weights) == 0) if len(text) else 0
    silent, left_out = fit.left_out.get(NO_OPINION, 0), sum(fit.left_out.values())
    density = (text.terms @ np.abs(seeds)).sum() / max(text.lengths.sum(), 1)
    if silent > _MOSTLY:
        yield Weakness(
            f"few opinions, as {silent:.0%} of the texts hold no opinion word that it knows; they "
            "may not be reviews, or be in a language for which it has no seed words",
            is_judged and silent > _NEARLY_ALL,
        )
    elif is_judged and fit.labels_used == 0 and density < _THIN:
        yield Weakness(
            f"few opinions, as only {density:.1%} of the words state one; the texts may not be "
            "reviews, or be in another language",
            density < _BARE,
        )
    elif unlabeled > 0.5:
        yield Weakness(
            f"most reviews get no label, as it knows no word in {unlabeled:.0%} of them",
            is_judged and unlabeled > _NEARLY_ALL,
        )
    elif left_out > _MOSTLY:
        yield Weakness(f"{left_out:.0%} of the texts are copies, or do not read as reviews")
    elif (useful := round(reviews * (1 - left_out))) < _ENOUGH_REVIEWS:
        yield Weakness(f"too little text, with only {useful:,} to learn from")

    if fit.held_out_accuracy is not None and fit.held_out_accuracy < _POOR_ACCURACY:
        yield Weakness(f"it gets only {fit.held_out_accuracy:.0%} of held-out labels right")
    happy, unhappy = plain_sides(text, seeds, _PLAIN_OPINION, _PLAIN_DISSENT)
    for side, is_wrong in (("positive", scores[happy] <= 0), ("negative", scores[unhappy] > 0)):
        if len(is_wrong) >= _FEWEST_JUDGED and (wrong := is_wrong.mean()) > 0.5:
            is_fatal = wrong - 0.5 / np.sqrt(len(is_wrong)) > _COLLAPSED
            yield Weakness(f"it reverses {wrong:.0%} of the plainly {side} reviews", is_fatal)
