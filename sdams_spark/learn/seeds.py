"""What is known of terms before any review is read: seed words, and what negation does."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from sdams_spark.learn.losses import Vector
from sdams_spark.text.features import Vocabulary
from sdams_spark.text.languages import load_language
from sdams_spark.text.specs import FeatureSpec
from sdams_spark.text.terms import Kind, Term, Terms

# These outweigh words, since they are the writer's own verdict.
_SYMBOLS = {
    1.5: ":) :d <3 😀 😁 😃 😄 😆 😊 😍 😘 😻 🙂 🥰 🤩 🥳 🤗 😋 😎 ☺ 👍 👏 👌 🙌 "
    "💯 🎉 ❤ ♥ 💕 💖 💗 💙 💚 💛 💜 🧡",
    0.8: ";) :p 😉 😂 🤣 😇 😌 🙏 💪 🔥 ✨ ⭐ 🌟 ✅ 🏆",
    -0.6: ":/ 😕 😐 😑 😬 😓 😥 😨 😰 😱 🙄 🤦 🥱 😴 ❌ ⚠ 🚫",
    -1.2: ":( </3 😞 😟 😠 😡 🤬 😢 😭 😩 😫 😖 😣 😤 😒 😔 🙁 ☹ 👎 💔 💩 🤮 🤢 🖕 👿",
}
# "Not good" is as bad as "good" is good, but "not bad" is faint praise.
_NEGATED_PRAISE, _NEGATED_BLAME = 1.0, 0.6
# Unhappy reviews hold praise more often than happy ones hold blame.
_PRAISE, _BLAME = 0.78, 1.22


@cache
def seed_terms(spec: FeatureSpec) -> Mapping[Term, float]:
    """The language's seeds, emoticons, emoji and ratings, each with its polarity."""
    seeds = {symbol: value for value, symbols in _SYMBOLS.items() for symbol in symbols.split()}
    for top in (5, 10):
        for rating in np.arange(0, top + 0.5, 0.5).tolist():
            seeds[f"{rating:g}/{top}"] = float(np.clip(4 * rating / top - 2.4, -1, 1))
    terms = {
        spec.term_for(word): value
        for word, value in (seeds | load_language(spec.language).seeds).items()
    }
    return {term: value for term, value in terms.items() if term and abs(value) > 0.1}


class Prior:
    """The seeds as a vector over a vocabulary, and which of its terms negate which."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        terms, seeds = vocabulary.terms, seed_terms(vocabulary.spec)
        negated = np.flatnonzero(terms.kinds == Kind.negated)
        plain = terms.columns(terms[negated].as_kind(Kind.plain))
        self._negated, self._plain = negated[plain >= 0], plain[plain >= 0]
        listed = np.zeros(len(terms))
        listed[terms.columns(Terms.of(seeds))] = list(seeds.values())
        listed += self.negations(listed)
        self.seeds = listed * np.where(listed > 0, _PRAISE, _BLAME)

    def negations(self, weights: Vector) -> Vector:
        """(terms,): for each negated term, what its plain form's weight implies; 0 for the rest."""
        implied, plain = np.zeros_like(weights), weights[self._plain]
        implied[self._negated] = -plain * np.where(plain > 0, _NEGATED_PRAISE, _NEGATED_BLAME)
        return implied
