"""Texts as sparse rows over terms: what the learners see."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.text.terms.scanner import Scanner
from sdams_spark.text.terms.seeds import seed_terms
from sdams_spark.text.terms.specs import WORDS, FeatureSpec, feature_spec, tagged_terms
from sdams_spark.text.terms.term import Kind, Terms

# "Not good" is as bad as "good" is good, but "not bad" is faint praise.
_NEGATED_PRAISE, _NEGATED_BLAME = 1.0, 0.6
# Unhappy reviews hold praise more often than happy ones hold blame.
_PRAISE, _BLAME = 0.78, 1.22


@dataclass(frozen=True)
class Documents:
    terms: sparse.csr_array
    """(texts, terms), float32, in order of appearance: a term's emphasis, which is 1 as a rule."""
    lengths: NDArray[np.float64]
    """(texts,): the number of tokens, known to the vocabulary or not, and at least 1."""

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: NDArray | slice) -> "Documents":
        return Documents(self.terms[rows], self.lengths[rows])

    def scores(
        self, weights: NDArray[np.float64], length_power: float = 0.5
    ) -> NDArray[np.float64]:
        """(texts,): the sum of the weights of each text's terms, over its length to that power."""
        return self.terms @ weights / self.lengths**length_power

    @cached_property
    def uses(self) -> NDArray[np.float64]:
        """(terms,): how many of the texts hold each."""
        return np.bincount(self.terms.indices, minlength=self.terms.shape[1]).astype(float)

    @staticmethod
    def stack(parts: Iterable["Documents"]) -> "Documents":
        """The rows of all `parts`, of which there must be at least one."""
        terms, lengths = zip(*((part.terms, part.lengths) for part in parts), strict=True)
        return Documents(sparse.vstack(terms, format="csr"), np.concatenate(lengths))


@dataclass(frozen=True)
class Vocabulary:
    """Terms, with the spec that finds them in text."""

    spec: FeatureSpec
    terms: Terms
    is_capped: bool = False
    """Whether a limit left terms out."""

    def __len__(self) -> int:
        return len(self.terms)

    def __reduce__(self) -> tuple:
        return Vocabulary, (self.spec, Terms(self.terms.spellings, self.terms.kinds))

    def encode(self, texts: pa.Array) -> Documents:
        """Plain texts as rows over this vocabulary."""
        if not len(texts):  # Spares loading the kernel.
            return Documents(sparse.csr_array((0, len(self)), dtype=np.float32), np.empty(0))
        return Documents.stack(self._documents(*rows) for rows in self.scanner.rows(texts))

    def encode_tagged(self, term_lists: pa.ListArray) -> Documents:
        """Texts that the tagger has listed as `word/group`, as rows over this vocabulary."""
        columns = self.terms.columns(tagged_terms(term_lists.flatten()))
        known = (pc.list_parent_indices(term_lists).to_numpy()[columns >= 0], columns[columns >= 0])
        held = sparse.csr_array((np.ones(len(known[0]), bool), known), (len(term_lists), len(self)))
        lengths = pc.list_value_length(term_lists).fill_null(0).to_numpy()
        return self._documents(held.data.astype(np.float32), held.indices, held.indptr, lengths)

    def _documents(
        self, data: NDArray, indices: NDArray, indptr: NDArray, lengths: NDArray
    ) -> Documents:
        entries = (data, indices.astype(np.int32), indptr.astype(np.int32))
        return Documents(
            sparse.csr_array(entries, (len(lengths), len(self))), np.maximum(lengths, 1.0)
        )

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.spec, self.terms)

    @cached_property
    def seeds(self) -> NDArray[np.float64]:
        """(terms,): the polarity of the language's seed words and their negations; else 0."""
        seeds, polarity = seed_terms(self.spec), np.zeros(len(self))
        columns = self.terms.columns(Terms.of(seeds))
        polarity[columns[columns >= 0]] = np.array(list(seeds.values()))[columns >= 0]
        polarity += self.negations(polarity)
        return polarity * np.where(polarity > 0, _PRAISE, _BLAME)

    def negations(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """(terms,): for each negated term, the weight that its plain form's implies; else 0."""
        negated, plain = self._negated_and_plain
        implied, own = np.zeros_like(weights), weights[plain]
        implied[negated] = -own * np.where(own > 0, _NEGATED_PRAISE, _NEGATED_BLAME)
        return implied

    @cached_property
    def _negated_and_plain(self) -> tuple[NDArray, NDArray]:
        negated = np.flatnonzero(self.terms.kinds == Kind.negated)
        plain = self.terms.columns(self.terms[negated].as_kind(Kind.plain))
        return negated[plain >= 0], plain[plain >= 0]


def count_terms(
    spec: FeatureSpec, corpora: Iterable[pa.Array], min_count: int = 1, limit: int | None = None
) -> tuple[Terms, NDArray[np.int64]]:
    """The `limit` commonest terms that occur `min_count` times, commonest first, and how often."""
    scanner = Scanner(spec)
    keys, counts = np.empty(0, np.int64), np.empty(0, np.int64)
    for _, found, _, _ in (rows for texts in corpora for rows in scanner.rows(texts)):
        keys, counts = _add_counts(keys, counts, *np.unique(found, return_counts=True))

    cutoff = max(min_count, np.sort(counts)[-limit] if limit and len(counts) > limit else 0)
    terms, counts = scanner.spelled(keys[counts >= cutoff]), counts[counts >= cutoff]
    table = pa.table({"rarity": -counts, "term": terms.spellings, "kind": terms.kinds})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    order = order.to_numpy().astype(int)[:limit]
    return terms[order], counts[order]


def count_words(spec: FeatureSpec, texts: pa.Array) -> tuple[pa.Array, NDArray[np.int64]]:
    """The distinct words of `texts`, and how often each occurs."""
    terms, counts = count_terms(feature_spec(WORDS, spec.version, spec.language), [texts])
    return terms.spellings, counts


def _add_counts(
    keys: NDArray, counts: NDArray, more_keys: NDArray, more_counts: NDArray
) -> tuple[NDArray, NDArray]:
    """Merge two tallies, each sorted by key."""
    at = np.searchsorted(keys, more_keys)
    seen = np.append(keys, -1)[at] == more_keys
    counts[at[seen]] += more_counts[seen]
    new = ~seen
    return np.insert(keys, at[new], more_keys[new]), np.insert(counts, at[new], more_counts[new])
