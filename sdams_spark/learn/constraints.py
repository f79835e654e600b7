"""The user's own words, as constraints on a model's weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.text.terms.term import Kind, Term, Terms

SIGNS = {"positive": 1, "negative": -1, "neutral": 0}
_CLEAR_LOG_ODDS = 4.0
"""What a user's word is worth at least, as a text of its own."""


@dataclass(frozen=True)
class Constraints:
    signs: Vector
    """(terms,): 1 or -1 for the user's polar terms, the reverse for their negations, or else 0."""
    leanings: Vector
    """(terms,): the same signs for the bigrams that hold such a word, which must not oppose it."""
    is_neutral: NDArray[np.bool_]

    @classmethod
    def of(cls, words: Mapping[Term, int], terms: Terms) -> "Constraints":
        """Of two rows that disagree about a term, the one that spells it out wins."""
        plain = {term.spelling: sign for term, sign in words.items() if term.kind == Kind.plain}
        is_negated = terms.kinds == Kind.negated

        def holding(sign: int) -> NDArray[np.bool_]:
            return terms.holding(word for word in plain if plain[word] == sign)

        leanings = np.where(is_negated, -1.0, 1.0) * (holding(1) * 1.0 - holding(-1))
        stated = {Term(spelling, Kind.negated): -sign for spelling, sign in plain.items()} | dict(
            words
        )
        columns, values = terms.columns(Terms.of(stated)), np.array(list(stated.values()))
        columns, values = columns[columns >= 0], values[columns >= 0]
        signs, is_neutral = np.zeros(len(terms)), holding(0)
        signs[columns], is_neutral[columns] = values, values == 0
        signs = np.where(terms.is_word & (signs == 0), leanings, signs) * ~is_neutral  # If tagged.
        return cls(signs, np.where(signs == 0, leanings, 0.0), is_neutral)

    def enforce(self, model: LinearModel) -> LinearModel:
        weights, floor = model.weights, _CLEAR_LOG_ODDS / model.slope
        wanted = np.where(
            self.signs != 0, self.signs * np.maximum(self.signs * weights, floor), weights
        )
        model = replace(model, from_target=model.from_target + wanted - weights)
        return model.without(self.is_neutral | (self.leanings * weights < 0))
