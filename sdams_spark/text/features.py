"""Terms, and texts as sparse rows over them.

A term is a word (`good`) or a bigram (`very good`), marked if it starts in a negation's scope
(`~good`, `~very good`). The feature ensemble instead uses a word with its tag group (`good/J`).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.text.tokens import BREAK, MARKS, Tokens, tokenise

NEGATED = "~"
GROUP_MARK = "/"
NEGATION_SCOPE = 3
NEGATIONS = ("not", "no", "never", "nothing", "without", "hardly", "neither", "nor")
_BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Documents:
    """Texts as the learners and the scorer see them."""

    terms: sparse.csr_array
    """(texts, terms), float32: 1 where the text holds the term, however often; unsorted."""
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

    @staticmethod
    def stack(parts: Iterable["Documents"]) -> "Documents":
        """The rows of all `parts`, of which there must be at least one."""
        terms, lengths = zip(*((part.terms, part.lengths) for part in parts), strict=True)
        return Documents(sparse.vstack(terms, format="csr"), np.concatenate(lengths))


class Vocabulary:
    """Distinct terms in a fixed order: the columns of `Documents` and of a model's weights."""

    def __init__(self, terms: pa.Array, negation_scope: int = NEGATION_SCOPE) -> None:
        self.terms = terms
        self.negation_scope = negation_scope

    def __len__(self) -> int:
        return len(self.terms)

    def columns(self, terms: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
        """The column of each term, or -1 for an unknown one."""
        return _positions(terms, self.terms)

    def encode(self, texts: pa.Array) -> Documents:
        """Plain texts as rows over this vocabulary."""
        return Documents.stack(self._encode_batch(tokenise(batch)) for batch in batches(texts))

    def encode_terms(self, term_lists: pa.ListArray) -> Documents:
        """Texts whose terms are already listed, as rows over this vocabulary."""
        lengths = pc.list_value_length(term_lists).fill_null(0).to_numpy()
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        terms = presence_matrix(self.columns(term_lists.flatten()), offsets, len(self))
        return Documents(terms, np.maximum(lengths, 1.0))

    def _encode_batch(self, tokens: Tokens) -> Documents:
        index = self._index
        word_ids = _positions(tokens.words, index.words).take(tokens.ids)
        negated, starts_bigram = _context(tokens, self.negation_scope)
        starts = _marked(word_ids, negated)

        # Each token gives two slots, its word and the bigram that it starts; -1 is an empty slot.
        slots = np.full((len(word_ids), 2), -1, np.int32)
        slots[:, 0] = index.word_columns.take(starts)
        at = np.flatnonzero(starts_bigram)
        slots[at, 1] = index.bigram_columns(starts.take(at), word_ids.take(at + 1))
        terms = presence_matrix(slots.ravel(), 2 * tokens.offsets, len(self))
        return Documents(terms, np.maximum(np.diff(tokens.offsets), 1.0))

    @cached_property
    def _index(self) -> "_TermIndex":
        return _TermIndex(self.terms)


def frequent_terms(
    corpora: Iterable[pa.Array], min_count: int, limit: int, negation_scope: int = NEGATION_SCOPE
) -> pa.Array:
    """The `limit` commonest terms that occur `min_count` times in the texts, commonest first."""
    words = pa.array([], pa.string())
    keys, counts = np.empty(0, np.int64), np.empty(0, np.int64)
    for batch in (batch for texts in corpora for batch in batches(texts)):
        tokens = tokenise(batch)
        words = pc.unique(pa.concat_arrays([words, tokens.words]))
        batch_keys, batch_counts = _count_term_keys(tokens, words, negation_scope)
        keys, counts = _add_counts(keys, counts, batch_keys, batch_counts)

    cutoff = max(min_count, np.sort(counts)[-limit] if len(counts) > limit else 0)
    keys, counts = keys[counts >= cutoff], counts[counts >= cutoff]
    table = pa.table({"term": _spelled(keys, words), "count": counts})
    table = table.sort_by([("count", "descending"), ("term", "ascending")])
    return table["term"].combine_chunks()[:limit]


def presence_matrix(columns: NDArray[np.int32], offsets: NDArray, width: int) -> sparse.csr_array:
    """A 0/1 matrix whose row `i` has the non-negative `columns[offsets[i]:offsets[i + 1]]`."""
    shape, is_known = (len(offsets) - 1, width), columns >= 0
    starts = np.insert(np.cumsum(is_known, dtype=np.int32), 0, 0)[offsets]
    known = np.compress(is_known, columns)
    repeated = sparse.csr_array((np.ones(len(known), bool), known, starts), shape)
    # A sum merges a row's repeats in one pass, where `sum_duplicates` would sort the row.
    once = repeated + sparse.csr_array(shape, dtype=bool)
    return sparse.csr_array((np.ones(once.nnz, np.float32), once.indices, once.indptr), shape)


def batches(texts: pa.Array) -> Iterator[pa.Array]:
    """Slices small enough to keep the tokeniser's memory flat; one empty slice for no texts."""
    for start in range(0, max(len(texts), 1), _BATCH_ROWS):
        yield texts[start : start + _BATCH_ROWS]


class _TermIndex:
    """Finds terms by the numbers of their words, so that no bigram string is ever built."""

    def __init__(self, terms: pa.Array) -> None:
        split = pc.split_pattern(pc.ascii_ltrim(terms, NEGATED), " ")
        encoded = pc.dictionary_encode(split.values)
        ids, offsets = encoded.indices.to_numpy(), split.offsets.to_numpy()
        negated = pc.starts_with(terms, NEGATED).to_numpy(zero_copy_only=False)
        first, is_bigram = _marked(ids[offsets[:-1]], negated), np.diff(offsets) == 2

        self.words = encoded.dictionary
        # An unknown word is number -1, which lands on the spare slots at the end.
        self.word_columns = np.full(2 * len(self.words) + 2, -1, np.int32)
        is_word = np.diff(offsets) == 1
        self.word_columns[first[is_word]] = np.flatnonzero(is_word)
        second = ids[offsets[:-1][is_bigram] + 1]
        # Unlike Arrow's lookup, this index keeps its hash table from one batch to the next.
        self._bigram_keys = pd.Index(self._keys(first[is_bigram], second))
        self._bigram_columns = np.append(np.flatnonzero(is_bigram), -1).astype(np.int32)

    def bigram_columns(self, first: NDArray, second: NDArray) -> NDArray[np.int32]:
        """The column of each pair of word numbers, the first of them marked, or -1."""
        found = self._bigram_keys.get_indexer(self._keys(first, second))
        return self._bigram_columns.take(found)

    def _keys(self, first: NDArray, second: NDArray) -> NDArray[np.int64]:
        # pandas hashes keys that are packed by a shift badly, and looks them up half as fast.
        return first.astype(np.int64) * (len(self.words) + 1) + second


def _context(tokens: Tokens, negation_scope: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each token: is it in a negation's scope, and does it start a bigram?"""
    is_word = ~tokens.are_among(MARKS)
    joins_next = np.zeros(len(is_word), bool)
    joins_next[:-1] = is_word[:-1] & is_word[1:]
    joins_next[tokens.offsets[tokens.offsets > 0] - 1] = False

    negated = np.zeros(len(is_word), bool)
    reached = np.flatnonzero(tokens.are_among(NEGATIONS))
    for _ in range(negation_scope):
        reached = reached[joins_next[reached]] + 1
        negated[reached] = True
    return negated, joins_next


def _marked(word_ids: NDArray, negated: NDArray[np.bool_]) -> NDArray:
    """Two numbers for each word: an even one when it is plain, and the next when it is negated."""
    return 2 * word_ids + negated


def _count_term_keys(tokens: Tokens, words: pa.Array, scope: int) -> tuple[NDArray, NDArray]:
    """Count terms as (marked prefix, last word), where prefix 0 is none and n + 1 is word n."""
    ids = _positions(tokens.words, words).take(tokens.ids)
    negated, starts_bigram = _context(tokens, scope)
    at = np.flatnonzero(starts_bigram)
    unigrams = _pair_keys(negated, ids)[~tokens.are_among((BREAK,))]
    bigrams = _pair_keys(_marked(ids[at] + 1, negated[at]), ids[at + 1])
    return np.unique(np.concatenate([unigrams, bigrams]), return_counts=True)


def _spelled(keys: NDArray[np.int64], words: pa.Array) -> pa.Array:
    """The terms that `_count_term_keys` gave these keys."""
    prefix_ids, negated = np.divmod(keys >> 32, 2)
    marks = pa.array(["", NEGATED]).take(negated)
    prefixes = pa.concat_arrays([pa.array([""]), pc.binary_join_element_wise(words, "", " ")])
    last_words = words.take(keys & 0xFFFFFFFF)
    return pc.binary_join_element_wise(marks, prefixes.take(prefix_ids), last_words, "")


def _add_counts(
    keys: NDArray, counts: NDArray, more_keys: NDArray, more_counts: NDArray
) -> tuple[NDArray, NDArray]:
    """Merge two tallies, each sorted by key."""
    at = np.searchsorted(keys, more_keys)
    seen = np.append(keys, -1)[at] == more_keys
    counts[at[seen]] += more_counts[seen]
    new = ~seen
    return np.insert(keys, at[new], more_keys[new]), np.insert(counts, at[new], more_counts[new])


def _pair_keys(first: NDArray, second: NDArray) -> NDArray[np.int64]:
    return (first.astype(np.int64) << 32) | second


def _positions(values: pa.Array | pa.ChunkedArray, among: pa.Array) -> NDArray[np.int32]:
    return pc.index_in(values, among).fill_null(-1).to_numpy()
