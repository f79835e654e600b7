"""What is known of terms before any review is read: the seeds, and what negation does."""

import numpy as np

from sdams_spark.learn.constraints import Constraints
from sdams_spark.model.linear import Vector
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.term import Kind, Terms
from sdams_spark.text.terms.vocabulary import Vocabulary

# "Not good" is as bad as "good" is good, but "not bad" is faint praise.
_NEGATED_PRAISE, _NEGATED_BLAME = 1.0, 0.6
# Unhappy reviews hold praise more often than happy ones hold blame.
_PRAISE, _BLAME = 0.78, 1.22
_USER_SEED = 1.5


class Prior:
    """The seeds as a vector over a vocabulary, and which of its terms negate which."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        terms, seeds = vocabulary.terms, seed_terms(vocabulary.spec)
        negated = np.flatnonzero(terms.kinds == Kind.negated)
        plain = terms.columns(terms[negated].as_kind(Kind.plain))
        self._negated, self._plain = negated[plain >= 0], plain[plain >= 0]
        listed = np.zeros(len(terms))
        columns = terms.columns(Terms.of(seeds))
        listed[columns[columns >= 0]] = np.array(list(seeds.values()))[columns >= 0]
        listed += self.negations(listed)
        self.seeds = listed * np.where(listed > 0, _PRAISE, _BLAME)

    def seeds_with(self, words: Constraints | None) -> Vector:
        """The user's words have the last say."""
        if words is None:
            return self.seeds
        return np.where(words.signs != 0, _USER_SEED * words.signs, self.seeds * ~words.is_neutral)

    def negations(self, weights: Vector) -> Vector:
        """(terms,): for each negated term, what its plain form's weight implies; 0 for the rest."""
        implied, plain = np.zeros_like(weights), weights[self._plain]
        implied[self._negated] = -plain * np.where(plain > 0, _NEGATED_PRAISE, _NEGATED_BLAME)
        return implied
