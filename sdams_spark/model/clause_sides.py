"""Whether each clause is a complaint, praise or neither."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.lexicon import Lexicon
from sdams_spark.text.clauses import Clauses
from sdams_spark.text.terms.term import Kind

# Two logistic regressions, fitted on the training rows of reviews whose opinions people coded.
_COEFFICIENTS = {
    # feature: (complaint, praise)
    "intercept": (-0.56, -0.27),
    "clause_log_odds": (-0.41, 0.53),
    "review_log_odds": (-0.24, 0.19),
    "log_clauses_in_review": (-0.52, -0.85),  # Long reviews are mostly narrative.
    "positive_opinion_words": (-1.3, 1.93),
    "negative_opinion_words": (0.78, -0.28),
    "has_negation": (1.04, -0.55),
    "is_unreal": (-0.86, 0.0),
}
_LEAST_LOG_ODDS, _LEAD = -0.6, 0.5
"""A side needs these log-odds (a probability of 0.35), and this much more than the other side."""
_MAX_LOG_ODDS, _MAX_CLAUSES, _MAX_OPINION = 4.0, 8, 1.2
_HEADING = 2.5
"""The log-odds that a heading such as "Pros:" adds to the clauses under it."""
_EXPLICIT = 0.5


class Sides(NamedTuple):
    """An entry for each clause."""

    own: NDArray[np.float64]
    """The log-odds of praise from its own words and its heading alone."""
    scores: NDArray[np.float64]
    """The log-odds of praise against complaint, in the context of its review."""
    sides: NDArray[np.int8]
    """1 for praise, -1 for a complaint, and 0 for neither."""


def judge_clauses(clauses: Clauses, lexicon: Lexicon, review_log_odds: NDArray) -> Sides:
    """Each clause's side. `review_log_odds` has an entry for each review.

    A clause with an explicit opinion word, which the rest of it bears out, has that word's side in
    any review: "The crew were very rude". For the others, the context counts too.
    """
    model, found = lexicon.model, lexicon.encode(clauses.texts)
    own = model.slope * found.scores(model.weights, model.length_power) + _HEADING * clauses.sides
    praise, blame = (found.terms @ np.maximum(side * lexicon.opinions, 0) for side in (1, -1))
    # Under a heading, the heading is the context.
    context = np.where(clauses.sides, _MAX_LOG_ODDS * clauses.sides, review_log_odds[clauses.rows])
    count = np.where(clauses.sides, 1, np.bincount(clauses.rows)[clauses.rows])
    with_intercept = own + model.slope * model.intercept
    features = {
        "intercept": 1.0,
        "clause_log_odds": with_intercept.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS),
        "review_log_odds": context.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS),
        "log_clauses_in_review": np.log(np.minimum(count, _MAX_CLAUSES)),
        "positive_opinion_words": np.minimum(praise, 1.0),
        "negative_opinion_words": np.minimum(blame, _MAX_OPINION),
        "has_negation": found.terms @ (lexicon.terms.kinds == Kind.negated) > 0,
        "is_unreal": clauses.is_unreal,
    }
    of_complaint, of_praise = (
        sum(_COEFFICIENTS[name][at] * values for name, values in features.items()) for at in (0, 1)
    )
    scores, stated = of_praise - of_complaint, np.sign(praise - blame)
    is_likely = (np.maximum(of_complaint, of_praise) > _LEAST_LOG_ODDS) & (np.abs(scores) > _LEAD)
    # Context alone, be it the review or a heading, does not overrule even a mild opinion word.
    has_own_evidence = (np.sign(scores) * own > _EXPLICIT) & (clauses.sides == 0)
    is_likely &= (stated * scores >= 0) | has_own_evidence

    is_explicit = (np.abs(praise - blame) > _EXPLICIT) & (stated * own > _EXPLICIT)
    is_explicit &= ~clauses.is_unreal
    scores = np.where(is_explicit & (stated * scores <= 0), own, scores)

    # Under "Cons:", "Better wifi" is a complaint, but "It was great" and "Not rude" are not.
    is_exception = (stated == -clauses.sides) & (is_explicit | features["has_negation"])
    is_exception &= found.terms @ lexicon.comparatives == 0
    by_heading = (clauses.sides != 0) & ~is_exception
    scores[by_heading] = (clauses.sides * np.maximum(clauses.sides * scores, _HEADING))[by_heading]

    scores[clauses.is_unreal & (scores > 0)] = 0  # A question or a wish is no praise.
    has_side = is_likely | is_explicit | by_heading
    return Sides(own, scores, (np.sign(scores) * has_side).astype(np.int8))
