"""A trained model with its terms: all that scoring and explaining need."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.learn.model import LinearModel
from sdams_spark.text.features import (
    GROUP_MARK,
    NEGATED,
    NEGATION_SCOPE,
    Documents,
    Vocabulary,
)

Features = Literal["phrases", "words", "tagged"]
"""Words and bigrams, plain or negated; plain words alone; or words with their tag groups."""
PARTS = ("from_global", "from_sources", "from_target")


@dataclass(frozen=True)
class Contribution:
    """What one term adds to a text's score, and the three parts that this is the sum of."""

    term: str
    value: float
    from_global: float
    from_sources: float
    from_target: float


@dataclass(frozen=True)
class Explanation:
    """`score` is `intercept` plus the terms' values. The strongest terms come first."""

    score: float
    intercept: float
    terms: list[Contribution]


@dataclass(frozen=True)
class Lexicon:
    """One domain's model."""

    terms: pa.Array
    model: LinearModel
    features: Features = "phrases"
    tagger: str | None = None
    """The spaCy pipeline that gives tagged features."""

    def without_zeros(self) -> "Lexicon":
        """The same scores from only the terms that have a weight."""
        kept = np.flatnonzero(self.model.weights)
        parts = {part: getattr(self.model, part)[kept] for part in PARTS}
        return replace(self, terms=self.terms.take(kept), model=replace(self.model, **parts))

    def encode(self, texts: pa.Array) -> Documents:
        """Plain texts over this model's terms."""
        if self.tagger is None:
            return self._vocabulary.encode(texts)
        from sdams_spark.text.parse import tag_words  # No other kind of model needs spaCy.

        return self._vocabulary.encode_terms(tag_words(texts, self.tagger))

    def scores(self, texts: pa.Array) -> NDArray[np.float64]:
        return self.model.scores(self.encode(texts))

    def explain(self, text: str) -> Explanation:
        document = self.encode(pa.array([text], pa.string()))
        columns = np.sort(document.terms.indices)
        norm = document.lengths[0] ** self.model.length_power
        parts = np.array([getattr(self.model, part)[columns] for part in PARTS]).T / norm
        terms = [
            Contribution(readable(term), sum(part), *part)
            for term, part in zip(self.terms.take(columns).to_pylist(), parts.tolist(), strict=True)
        ]
        terms.sort(key=lambda contribution: -abs(contribution.value))
        return Explanation(float(self.model.scores(document)[0]), self.model.intercept, terms)

    def strongest_terms(self, documents: Documents, count: int) -> pa.ListArray:
        """For each text, the terms that move its score most, in either direction."""
        terms = documents.terms
        rows = np.repeat(np.arange(len(documents)), np.diff(terms.indptr))
        order = np.lexsort((terms.indices, -np.abs(self.model.weights[terms.indices]), rows))
        columns = terms.indices[order][np.arange(len(order)) - terms.indptr[rows] < count]
        offsets = np.concatenate([[0], np.cumsum(np.minimum(np.diff(terms.indptr), count))])
        return pa.ListArray.from_arrays(offsets, self._readable_terms.take(columns))

    def top_terms(self, count: int, weights: NDArray | None = None) -> tuple[list[str], list[str]]:
        """The most positive and the most negative terms, by the model's weights or by others."""
        weights = self.model.weights if weights is None else weights
        order = np.argsort(-weights, kind="stable")
        best, worst = order[:count], order[::-1][:count]
        positive, negative = best[weights[best] > 0], worst[weights[worst] < 0]
        return tuple(self._readable_terms.take(side).to_pylist() for side in (positive, negative))

    def as_table(self) -> pa.Table:
        """term, weight, then `negated` or `group`, then the weight's parts; most positive first."""
        columns = {"term": pc.ascii_ltrim(self.terms, NEGATED), "weight": self.model.weights}
        if self.features == "tagged":
            columns["term"] = pc.utf8_slice_codeunits(self.terms, 0, -2)
            columns["group"] = pc.utf8_slice_codeunits(self.terms, -1)
        else:
            columns["negated"] = pc.starts_with(self.terms, NEGATED)
        table = pa.table(columns | {part: getattr(self.model, part) for part in PARTS})
        return table.sort_by([("weight", "descending"), ("term", "ascending")])

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.terms, NEGATION_SCOPE if self.features == "phrases" else 0)

    @cached_property
    def _readable_terms(self) -> pa.Array:
        return pa.array([readable(term) for term in self.terms.to_pylist()], pa.string())


def readable(term: str) -> str:
    """`~good` as "good (negated)", and `good/J` as "good (J)"."""
    if term.startswith(NEGATED):
        return f"{term[1:]} (negated)"
    word, _, group = term.partition(GROUP_MARK)
    return f"{word} ({group})" if group else word
