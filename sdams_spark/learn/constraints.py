"""The user's own words, as constraints on a model's weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.text.terms.term import Kind, Term, Terms

SIGNS = {"positive": 1, "negative": -1, "neutral": 0}
_USER_SEED = 1.5
_CLEAR_LOG_ODDS = 4.0
"""The least log-odds that a user's term adds."""
_SURE_LOG_ODDS = 2.5
"""The least log-odds of the term as a whole text, with its words' weights and the intercept."""


@dataclass(frozen=True)
class Constraints:
    signs: Vector
    """(terms,): 1 or -1 for the user's polar terms, the reverse for their negations, or else 0."""
    leanings: Vector
    """(terms,): the same signs for the bigrams that hold such a word, which must not oppose it."""
    is_neutral: NDArray[np.bool_]
    words: NDArray[np.int32]
    """(2, terms with a sign): the columns of a bigram's own words, or -1."""
    lengths: Vector
    """(terms with a sign,): the tokens that it takes to write each."""

    @classmethod
    def of(cls, words: Mapping[Term, int], terms: Terms) -> "Constraints":
        """Of two rows that disagree about a term, the one that spells it out wins."""
        plain = {term.spelling: sign for term, sign in words.items() if term.kind == Kind.plain}
        is_negated = terms.kinds == Kind.negated

        def holding(sign: int) -> NDArray[np.bool_]:
            return terms.holding(word for word in plain if plain[word] == sign)

        leanings = np.where(is_negated, -1.0, 1.0) * (holding(1) * 1.0 - holding(-1))
        stated = {Term(spelling, Kind.negated): -sign for spelling, sign in plain.items()}
        stated.update(words)
        columns, values = terms.columns(Terms.of(stated)), np.array(list(stated.values()))
        columns, values = columns[columns >= 0], values[columns >= 0]
        signs, is_neutral = np.zeros(len(terms)), holding(0)
        signs[columns], is_neutral[columns] = values, values == 0
        signs = np.where(terms.is_word & (signs == 0), leanings, signs) * ~is_neutral  # If tagged.
        polar = terms[signs != 0]
        lengths = 2.0 - polar.is_word + (polar.kinds == Kind.negated)
        leanings = np.where(signs == 0, leanings, 0.0)
        return cls(signs, leanings, is_neutral, _own_words(polar, terms), lengths)

    def overrule(self, seeds: Vector) -> Vector:
        """The seeds, with the user's words in their place where the two differ."""
        return np.where(self.signs != 0, _USER_SEED * self.signs, seeds * ~self.is_neutral)

    def enforce(self, model: LinearModel) -> LinearModel:
        """The model with no weight for neutral terms, and a clear one for the polar terms."""
        model = model.without(self.is_neutral | (self.leanings * model.weights < 0))
        weights, polar = np.append(model.weights, 0), np.flatnonzero(self.signs)
        signs = self.signs[polar]
        sure = _SURE_LOG_ODDS / model.slope - signs * model.intercept
        sure *= self.lengths**model.length_power
        for _ in range(2):  # Twice, as raising a word can change the floor of a bigram that has it.
            opposed = np.maximum(-signs * weights[self.words], 0).sum(axis=0)
            floor = np.maximum(_CLEAR_LOG_ODDS / model.slope, sure + opposed)
            weights[polar] = signs * np.maximum(signs * model.weights[polar], floor)
        return replace(model, from_target=model.from_target + weights[:-1] - model.weights)


def _own_words(some: Terms, terms: Terms) -> NDArray[np.int32]:
    ends, tokens = some.tokens.offsets.to_numpy(), some.tokens.values
    words = (Terms(tokens.take(at), some.kinds) for at in (ends[:-1], ends[1:] - 1))
    return np.where(some.is_word, -1, [terms.columns(each) for each in words])
