"""Each model's weights beside its domain's use of the terms, and the data for looking them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.privacy.model_terms import personal_terms
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms import composition
from sdams_spark.text.terms.specs import WORDS, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import Documents, Vocabulary

SAMPLED_REVIEWS = 4000
_WEIGHTS_IN_ALL = 1_200_000
"""Keeps the page under about 10 MB. Four of the largest models fit whole."""
_SMALLEST_MOVE = 0.005


@dataclass(frozen=True)
class Words:
    """A model beside its domain's text. Each Series is by the term's name."""

    lexicon: Lexicon
    text: DomainText
    show_personal_data: bool = False

    def without_personal_terms(self) -> "Words":
        """For a model that an earlier release trained. The user's own terms stay."""
        lexicon = self.lexicon
        spec = feature_spec(WORDS, lexicon.spec.version) if lexicon.tagger else lexicon.spec
        is_personal = personal_terms(lexicon.terms, [self.text.labeled, self.text.unlabeled], spec)
        is_own = Terms.of(lexicon.user_terms).columns(lexicon.terms) >= 0
        return replace(self, lexicon=lexicon.only(~is_personal | is_own))

    @cached_property
    def sample(self) -> pa.Array:
        """The labeled reviews first. A tagged model gets none, as it would have to parse them."""
        size = 0 if self.lexicon.tagger else SAMPLED_REVIEWS
        return pa.concat_arrays([self.text.labeled[:size], self.text.unlabeled[:size]])

    @cached_property
    def weights(self) -> pd.Series:
        return weights_of(self.lexicon)

    @cached_property
    def documents(self) -> Documents:
        return self.lexicon.encode(self.sample)

    @cached_property
    def uses(self) -> pd.Series:
        """How many sampled reviews hold each term of the model or the user, if any does."""
        if not len(self.sample):
            return pd.Series(dtype=float)
        uses = pd.Series(self.documents.uses, self.weights.index)
        if own := Terms.of(self.lexicon.user_terms):  # A neutral one is not in the model.
            counts = Vocabulary(self.lexicon.spec, own).encode(self.sample).uses
            uses = uses.combine_first(pd.Series(counts, _names(own)))
        return uses[uses > 0]

    @cached_property
    def own(self) -> dict[str, str]:
        """The user's terms that this model was trained with, and the side that each has in it."""
        weights = self.weights
        if self.lexicon.tagger:
            weights = weights.groupby(self.lexicon.terms.spellings.to_pylist()).sum()
        terms = Terms.of(sorted(self.lexicon.user_terms))
        sides = {1: "positive", -1: "negative", 0: "neutral"}
        return {
            str(term): sides[np.sign(weights.get(name, 0))]
            for term, name in zip(terms.to_list(), _names(terms), strict=True)
        }

    def contributions(self, phrases: Sequence[str]) -> list[float]:
        """What `explain` says that each phrase's terms add up to, as a text of its own."""
        scores = self.lexicon.scores(pa.array(phrases, pa.string()))
        return (scores - self.lexicon.model.intercept).round(2).tolist()

    def moves_since(self, earlier: pd.Series) -> list[tuple[str, float, float]]:
        """(term, weight before, weight now), the largest move first.

        Only terms that the domain or the user has now count: others may be from an erased review.
        """
        words = self.text.words["term"].to_pylist()
        is_used = self.weights.index.str.replace(r" \(\w+\)$", "", regex=True).isin(words)
        used = self.uses.index if len(self.sample) else self.weights.index[is_used]
        names = used.union(list(self.own))
        both = pd.DataFrame({"before": earlier.reindex(names), "now": self.weights.reindex(names)})
        both = both.fillna(0.0)
        moves = (both["now"] - both["before"]).abs().sort_values(ascending=False, kind="stable")
        return list(both.loc[moves.index[moves >= _SMALLEST_MOVE]].itertuples(name=None))


def weights_of(lexicon: Lexicon) -> pd.Series:
    return pd.Series(lexicon.model.weights, _names(lexicon.terms))


def lookup_data(domains: Mapping[str, Words]) -> dict[str, Any]:
    """Every model's weights and grammar. If too many, the rarest pairs of words are left out."""
    own = [_names(Terms.of(each.lexicon.user_terms)) for each in domains.values()]
    terms = pd.Index([], dtype=object).append([*own, *(e.weights.index for e in domains.values())])
    users, terms = terms[: sum(map(len, own))], terms.unique()
    uses = {name: each.uses.reindex(terms, fill_value=0) for name, each in domains.items()}
    is_pair = pc.match_substring_regex(pa.array(terms, pa.string()), " [^(]")
    most_uses = np.max(list(uses.values()), axis=0)
    kept = np.lexsort((-most_uses, is_pair, ~terms.isin(users)))[: _WEIGHTS_IN_ALL // len(domains)]
    order = kept[np.argsort(-most_uses[kept], kind="stable")]
    shown = terms[order]
    specs = {each.lexicon.spec for each in domains.values()}
    return {
        "terms": shown.tolist(),
        "omitted": len(terms) - len(order),
        "grammars": {spec.id: grammar_data(spec) for spec in specs},
        "domains": [
            {
                "name": name,
                "spec": each.lexicon.spec.id,
                "isTagged": bool(each.lexicon.tagger),
                "intercept": each.lexicon.model.intercept,
                "lengthPower": each.lexicon.model.length_power,
                "thousandths": _integers(1000 * each.weights.reindex(shown, fill_value=0)),
                "uses": _integers(uses[name].iloc[order]),
                "sampled": len(each.sample),
                "own": list(each.own),
            }
            for name, each in domains.items()
        ],
    }


def grammar_data(spec: FeatureSpec) -> dict[str, Any]:
    """What `terms.js` needs to find this spec's terms."""
    grammar = spec.grammar
    return {
        "is": {name: bit for name, bit in vars(composition).items() if name.isupper()},
        "rewrites": load_language(spec.language, spec.version).rewrites,
        "roles": grammar.roles,
        "joins": {f"{first} {second}": whole for (first, second), whole in grammar.joins.items()},
        "unfinished": sorted(grammar.unfinished),
        "numbers": grammar.numbers._asdict(),
    }


def _integers(values: pd.Series) -> list[int]:
    return np.trim_zeros(values.to_numpy().round().astype(int), "b").tolist()


def _names(terms: Terms) -> pd.Index:
    """As `explain` prints them, but with a fixed phrase's words still glued, so all distinct."""
    marked = pc.binary_join_element_wise(terms.spellings, " (", terms.kind_names(), ")", "")
    names = pc.if_else(pa.array(terms.kinds > 0), marked, terms.spellings)
    return pd.Index(names.to_pylist(), dtype=object)
