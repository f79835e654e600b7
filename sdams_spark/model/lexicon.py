"""A trained model with its terms and its feature spec: all that scoring and explaining need."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.model.linear import PARTS, LinearModel
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.composition import compose
from sdams_spark.text.terms.specs import FeatureSpec
from sdams_spark.text.terms.term import GLUE, Kind, Term, Terms

if TYPE_CHECKING:
    from sdams_spark.text.terms.vocabulary import Documents, Vocabulary

_WORTH_COMPILING = 200_000
"""Fewer bytes of text than this are scored in plain Python sooner than the kernel would load."""


@dataclass(frozen=True)
class Contribution:
    """What one term adds to a text's score, and the three parts that this is the sum of."""

    term: str
    value: float
    from_global: float
    from_sources: float
    from_target: float
    from_user: bool = False
    """Whether the user set its polarity."""


@dataclass(frozen=True)
class Explanation:
    """`score` is `intercept` plus the terms' values. The strongest terms come first."""

    score: float
    intercept: float
    terms: list[Contribution]


@dataclass(frozen=True)
class Lexicon:
    """One domain's model."""

    spec: FeatureSpec
    terms: Terms
    model: LinearModel
    tagger: str | None = None
    """The spaCy pipeline that gives tagged features."""
    user_terms: frozenset[Term] = frozenset()

    def only(self, kept: NDArray[np.bool_]) -> "Lexicon":
        parts = {part: getattr(self.model, part)[kept] for part in PARTS}
        return replace(self, terms=self.terms[kept], model=replace(self.model, **parts))

    def encode(self, texts: pa.Array) -> "Documents":
        """Plain texts over this model's terms."""
        if self.tagger is None:
            return self._vocabulary.encode(texts)
        from sdams_spark.parse.pipeline import tag_words  # No other kind of model needs spaCy.

        return self._vocabulary.encode_tagged(tag_words(texts, self.tagger))

    def read(self, texts: pa.Array) -> tuple[NDArray, NDArray, NDArray]:
        """For each plain text: its score, its number of tokens, and of terms that have a weight."""
        return self.weigh(self.spec.as_read(texts))

    def weigh(self, texts: pa.Array) -> tuple[NDArray, NDArray, NDArray]:
        """As `read`, for texts whose layout has been read already."""
        weights = self.model.weights
        is_worth_compiling = texts.nbytes >= _WORTH_COMPILING or "_vocabulary" in vars(self)
        if self.tagger:
            found = self.encode(texts)
            sums, lengths, known = found.terms @ weights, found.lengths, np.diff(found.terms.indptr)
        elif is_worth_compiling and find_spec("numba"):  # A light install has none.
            sums, lengths, known = self._vocabulary.scanner.sum_weights(texts, weights)
        else:
            sums, lengths, known = np.zeros((3, len(texts)))
            for row, text in enumerate(texts.to_pylist()):
                emphases, lengths[row] = self._known_terms(text or "")
                known[row] = len(emphases)
                for column, emphasis in emphases.items():  # In the kernel's order, to the last bit.
                    sums[row] += weights[column] * emphasis
        lengths = np.maximum(lengths, 1.0)
        return self.model.intercept + sums / lengths**self.model.length_power, lengths, known

    def scores(self, texts: pa.Array) -> NDArray[np.float64]:
        return self.read(texts)[0]

    def explain(self, text: str) -> Explanation:
        emphases, length = self._known_terms(self.spec.as_read(pa.array([text]))[0].as_py())
        columns = np.array(list(emphases), int)
        factors = np.array(list(emphases.values())) / max(length, 1) ** self.model.length_power
        parts = np.array([getattr(self.model, part)[columns] * factors for part in PARTS]).T
        terms = [
            Contribution(str(term), sum(part), *part, from_user=term in self.user_terms)  # type: ignore[misc]
            for term, part in zip(self.terms[columns].to_list(), parts.tolist(), strict=True)
        ]
        terms.sort(key=lambda contribution: -abs(contribution.value))
        return Explanation(float(self.scores(pa.array([text]))[0]), self.model.intercept, terms)

    def strongest_terms(self, texts: pa.Array, count: int) -> pa.ListArray:
        """For each text, the terms that move its score most, in either direction."""
        if not find_spec("numba"):
            explained = (self.explain(text or "").terms[:count] for text in texts.to_pylist())
            return pa.array(
                [[each.term for each in terms] for terms in explained], pa.list_(pa.string())
            )
        terms = self.encode(texts).terms
        rows = np.repeat(np.arange(len(texts)), np.diff(terms.indptr))
        order = np.lexsort((-np.abs(self.model.weights[terms.indices] * terms.data), rows))
        columns = terms.indices[order][np.arange(len(order)) - terms.indptr[rows] < count]
        offsets = np.concatenate([[0], np.cumsum(np.minimum(np.diff(terms.indptr), count))])
        return pa.ListArray.from_arrays(offsets, self._readable_terms.take(columns))

    def as_table(self) -> pa.Table:
        """term, weight, then `negated` or `group`, then the weight's parts; most positive first."""
        spellings = pc.replace_substring(self.terms.spellings, GLUE, " ")
        columns = {"term": spellings, "weight": self.model.weights}
        if self.tagger:
            columns["group"] = self.terms.kind_names()
        else:
            columns["negated"] = self.terms.kinds == Kind.negated
        table = pa.table(columns | {part: getattr(self.model, part) for part in PARTS})
        return table.sort_by([("weight", "descending"), ("term", "ascending")])

    @cached_property
    def opinions(self) -> NDArray[np.float64]:
        """(terms,): the polarity of the user's terms and of seeds that the model agrees with."""
        signs, seeds = np.sign(self.model.weights), self._vocabulary.seeds
        is_users = Terms.of(self.user_terms).columns(self.terms) >= 0
        return np.where(is_users, signs, seeds * (signs == np.sign(seeds)))

    @cached_property
    def comparatives(self) -> NDArray[np.bool_]:
        """(terms,): whether each holds a word of degree, such as "better" or "more"."""
        return self.terms.holding(load_language(self.spec.language).degrees)

    def _known_terms(self, text: str) -> tuple[dict[int, float], float]:
        """The emphasis in each of the text's columns, and the text's length."""
        if self.tagger:
            found = self.encode(pa.array([text], pa.string()))
            return dict.fromkeys(found.terms.indices.tolist(), 1.0), found.lengths[0]
        tokens, columns = self.spec.tokens(text), self._columns
        terms = compose(tokens, self.spec.grammar)
        return {columns[term]: by for term, by in terms.items() if term in columns}, len(tokens)

    @cached_property
    def _columns(self) -> dict[tuple[str, int], int]:
        terms = zip(self.terms.spellings.to_pylist(), self.terms.kinds.tolist(), strict=True)
        return {term: column for column, term in enumerate(terms)}

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from sdams_spark.text.terms.vocabulary import Vocabulary

        return Vocabulary(self.spec, self.terms)

    @cached_property
    def _readable_terms(self) -> pa.Array:
        return pa.array(map(str, self.terms.to_list()), pa.string())
