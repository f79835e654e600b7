"""A model's most telling terms: strong, common in its domain, and rarer in the others."""

import numpy as np

from sdams_spark.model.linear import Vector
from sdams_spark.text.languages import load_language
from sdams_spark.text.layout.reading import SIGNS
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import FeatureSpec
from sdams_spark.text.terms.term import Kind, Terms

_CANDIDATES = 600
_GENERAL = 0.35
"""How much a seed word counts. Every domain has "great", so it tells a user little."""
_NEGATED = 0.5

TopTerms = tuple[dict[str, int], ...]
"""The positive terms, then the negative, each with the number of reviews that use it."""


def top_terms(
    spec: FeatureSpec, terms: Terms, weights: Vector, uses: Vector, elsewhere: Vector, count: int
) -> TopTerms:
    """`uses` counts the domain's reviews, and `elsewhere` as many of the other domains'.

    No two terms on a side share a word, so "waste" is not followed by "waste of".
    """
    language = load_language(spec.language)
    particular = np.sqrt((uses + 1) / (uses + elsewhere + 1))
    general = [term.spelling for term, value in seed_terms(spec).items() if abs(value) > 0.5]
    interest = np.where(terms.holding(general), _GENERAL, 1) * np.where(
        terms.kinds == Kind.negated, _NEGATED, 1
    )
    merit = weights * np.sqrt(uses) * particular * interest
    empty = {*language.function_words, *language.conjunctions, *language.contrasts, *"!?", *SIGNS}
    sides = []
    for sign in (1, -1):
        order = np.argsort(-sign * merit, kind="stable")[:_CANDIDATES]
        order = order[sign * merit[order] > 0]
        chosen: dict[str, int] = {}
        taken: set[str] = set()
        for term, reviews in zip(terms[order].to_list(), uses[order].tolist(), strict=True):
            words = set(term.spelling.split(" ")) - empty
            if words and not words & taken and len(chosen) < count:
                chosen[str(term)] = round(reviews)
                taken |= words
        sides.append(chosen)
    return tuple(sides)
