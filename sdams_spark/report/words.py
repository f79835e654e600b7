"""The terms that a domain uses, what its model makes of them, and how that has moved."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.term import GLUE, Kind, Term, Terms
from sdams_spark.text.terms.vocabulary import count_terms

SAMPLED_REVIEWS = 4000
_COMMON_TERMS, _WEIGHTS_IN_ALL = 20_000, 400_000
_SMALLEST_MOVE = 0.005


@dataclass(frozen=True)
class Words:
    """A model beside its domain's text. Terms are named as `explain` names them."""

    lexicon: Lexicon
    text: DomainText

    @cached_property
    def sample(self) -> pa.Array:
        """The labeled reviews first."""
        parts = (self.text.labeled, self.text.unlabeled)
        return pa.concat_arrays([part[:SAMPLED_REVIEWS] for part in parts])

    @cached_property
    def weights(self) -> pd.Series:
        return weights_of(self.lexicon)

    @cached_property
    def uses(self) -> pd.Series:
        """How many sampled reviews hold each term that at least two do, commonest first."""
        if not len(self.sample):
            return pd.Series(dtype=float)
        terms, counts = count_terms(self.lexicon.spec, [self.sample], 2, _COMMON_TERMS)
        return pd.Series(counts, _names(terms))

    @cached_property
    def common(self) -> pd.Index:
        """Commonest first. A domain that was not sampled still has its word counts."""
        counted = self.text.words.sort_by([("count", "descending")])["term"][:_COMMON_TERMS]
        names = self.uses.index if len(self.sample) else pd.Index(counted.to_pylist(), dtype=object)
        if self.lexicon.tagger:  # Its terms are these words, each in the groups that it has.
            ranks = names.get_indexer(self.lexicon.terms.spellings.to_pylist())
            return self.weights.index[ranks >= 0][np.argsort(ranks[ranks >= 0], kind="stable")]
        return names

    @cached_property
    def own(self) -> dict[str, str]:
        """The user's terms that this model was trained with, and the side that each has in it."""
        weights = self.weights
        if self.lexicon.tagger:
            weights = weights.groupby(self.lexicon.terms.spellings.to_pylist()).sum()
        names = sorted(str(Term(*term)) for term in self.lexicon.user_terms)
        sides = {1: "positive", -1: "negative", 0: "neutral"}
        return {name: sides[np.sign(weights.get(name, 0))] for name in names}

    def weight_of(self, phrase: str) -> float | None:
        """Of one of the graph's adjectives, such as "not comfortable", if it is one term."""
        if (term := self.lexicon.spec.term_for(phrase)) is None:
            return None
        name = str(term._replace(kind=Kind.J) if self.lexicon.tagger else term)
        return round(self.weights.get(name, 0.0), 2)

    def largest_moves(self, before: pd.Series, count: int) -> list[tuple[str, float, float]]:
        """(term, weight before, weight now), among the terms that the domain or the user has now.

        Any other term is of no consequence here, and may be from a review that was erased.
        """
        names = self.common.union(list(self.own))
        both = pd.DataFrame({"before": before.reindex(names), "after": self.weights.reindex(names)})
        both = both.fillna(0.0)
        moves = (both["after"] - both["before"]).abs()
        largest = moves[moves >= _SMALLEST_MOVE].nlargest(count).index
        return list(both.loc[largest].itertuples(name=None))


def weights_of(lexicon: Lexicon) -> pd.Series:
    weights = pd.Series(lexicon.model.weights, _names(lexicon.terms))
    return weights[~weights.index.duplicated()]


def lookup_data(domains: Mapping[str, Words]) -> dict[str, Any]:
    """Every domain's weight for each term that is common in any of them, or is the user's."""
    size = max(_WEIGHTS_IN_ALL // len(domains), 1)
    ranks = [pd.Series(np.arange(len(each.common)), each.common) for each in domains.values()]
    commonest = pd.concat(ranks).groupby(level=0).min().nsmallest(min(size, 2 * _COMMON_TERMS))
    own = pd.Index([name for each in domains.values() for name in each.own], dtype=object)
    terms = commonest.index.append(own).unique()
    languages = [load_language(each.lexicon.spec.language) for each in domains.values()]
    negators = {word for each in languages for word in (*each.negators, *each.modal_negators)}
    return {
        "terms": terms.tolist(),
        "negators": sorted(word.replace("_", " ").replace(GLUE, " ") for word in negators),
        "domains": [
            {
                "name": name,
                "weights": each.weights.reindex(terms, fill_value=0).round(2).tolist(),
                "uses": each.uses.reindex(terms, fill_value=0).astype(int).tolist(),
                "sampled": 0 if each.lexicon.tagger else len(each.sample),
                "own": list(each.own),
            }
            for name, each in domains.items()
        ],
    }


def _names(terms: Terms) -> pd.Index:
    return pd.Index(map(str, terms.to_list()), dtype=object)
