"""A clause's side: what the domain's model makes of its words, in the light of its review."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.lexicon import Lexicon
from sdams_spark.text.clauses import Clauses

_CONTEXT, _SUREST_CONTEXT = 0.35, 3.0
_HEADING = 2.5
_NEUTRAL = 0.6
_OWN_WORDS = {2: 0.2, 6: 0.9, 30: 2.5}
"""How far its own words must lean, in a review of so many clauses."""


class Sides(NamedTuple):
    """An entry for each clause."""

    own: NDArray[np.float64]
    """The log-odds from its own words and its heading. A review's clauses add up to its tone."""
    scores: NDArray[np.float64]
    """With the rest of its review too."""
    sides: NDArray[np.int8]
    """1 for praise, -1 for a complaint, and 0 for neither."""


def judge_clauses(clauses: Clauses, lexicon: Lexicon, review_log_odds: NDArray) -> Sides:
    model = lexicon.model
    own = model.slope * (lexicon.scores(clauses.texts) - model.intercept)
    own += _HEADING * clauses.sides
    context = np.clip(review_log_odds, -_SUREST_CONTEXT, _SUREST_CONTEXT)[clauses.rows]
    scores = own + _CONTEXT * context * (clauses.sides == 0)
    scores[clauses.is_unreal & (scores > 0)] = 0  # A question or a wish is no praise.
    sides = np.sign(scores)
    takes_it = (np.abs(scores) > _NEUTRAL) & (sides * own > by_length(clauses.rows, _OWN_WORDS))
    return Sides(own, scores, (sides * takes_it).astype(np.int8))


def by_length(rows: NDArray, values: Mapping[int, float]) -> NDArray[np.float64]:
    """For each clause, a value by its review's length. A long review is mostly narrative."""
    return np.interp(np.bincount(rows)[rows], list(values), list(values.values()))
