"""Prepares texts for the compiled kernel, and runs it.

A piece is a run of characters between spaces. Each distinct piece is split into words once, in
Python, and each word gets a number; the kernel then works on those numbers alone.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.text.batching import batches, utf8_bytes
from sdams_spark.text.terms import kernel
from sdams_spark.text.terms.composition import CONTENT
from sdams_spark.text.terms.specs import FeatureSpec
from sdams_spark.text.terms.term import Terms

_MAX_REMEMBERED = 3_000_000
"""Words of pieces. Past this the scanner forgets its pieces, so endless text cannot bloat it."""
_MAX_SHARED_WORDS = 500_000
_shared: dict[FeatureSpec, "Scanner"] = {}
_key: Callable[..., NDArray] = kernel.term_key.py_func  # type: ignore[assignment]


class Scanner:
    """Reads plain texts over fixed terms. Without any, it counts the terms that it meets."""

    _pieces: NDArray[np.int64]
    _offsets: NDArray[np.int32]
    _words: NDArray[np.int32]

    def __init__(self, spec: FeatureSpec, terms: Terms | None = None) -> None:
        self._spec, self._terms, self._lock = spec, terms, Lock()
        grammar, terms = spec.grammar, terms or Terms.of([])
        own = [*grammar.roles, *chain(*grammar.joins), *grammar.joins.values()]
        self._ids = _numbered(["", *own, *pc.unique(terms.tokens.values).to_pylist()])
        self._roles = np.full(len(self._ids), CONTENT, np.int32)
        self._roles[self._number(grammar.roles)] = list(grammar.roles.values())

        first, second = self._number(chain(*grammar.joins)).reshape(-1, 2).T
        self._roles[first] |= kernel.STARTS_JOIN
        self._roles[second] |= kernel.ENDS_JOIN
        self._roles[self._number(grammar.unfinished)] |= kernel.UNFINISHED
        self._joins = _map(_key(first, second, 0), self._number(grammar.joins.values()))

        ids = pc.index_in(terms.tokens.values, pa.array(self._ids)).to_numpy().astype(np.int64)
        ends = terms.tokens.offsets.to_numpy()
        keys = _key(ids[ends[:-1]], np.where(terms.is_word, -1, ids[ends[1:] - 1]), terms.kinds)
        self._columns = _map(keys, np.arange(len(terms)))
        self._forget_pieces(2**12)

    def __len__(self) -> int:
        """How many words it has numbered."""
        return len(self._ids)

    def sum_weights(self, texts: pa.Array, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """(3, texts): the sum of weight times emphasis, the tokens, and the known terms.

        The texts are as the spec's `as_read` gave them.
        """
        weights = np.require(weights, np.float64, ["C", "W"])
        parts = [kernel.sum_weights(*each, self._columns, weights) for each in self._scan(texts)]
        return np.hstack(parts)

    def rows(self, texts: pa.Array) -> Iterator[tuple[NDArray, NDArray, NDArray, NDArray]]:
        """For each batch: CSR's data, indices and indptr, and the number of tokens in each text."""
        width = -1 if self._terms is None else len(self._terms)
        read = self._spec.as_read(texts)
        return (kernel.list_terms(*each, self._columns, width) for each in self._scan(read))

    def spelled(self, keys: NDArray[np.int64]) -> Terms:
        """The terms for the indices that `rows` gave, if this scanner has no fixed terms."""
        words, second = pa.array(self._ids), (keys >> 1 & 0x7FFFFFFF) - 1
        first, last = words.take(keys >> 32), words.take(pa.array(second, mask=second < 0))
        spellings = pc.binary_join_element_wise(first, last, " ", null_handling="skip")
        return Terms(spellings, (keys & 1).astype(np.int8))

    def _scan(self, texts: pa.Array) -> Iterator[tuple[NDArray, NDArray, kernel.Tables]]:
        for batch in batches(texts):
            with self._lock:
                try:
                    found = self._find_pieces(batch.fill_null(""))
                except BaseException:  # Or the table would hold pieces that have no words.
                    self._forget_pieces(2**12)
                    raise
            yield found

    def _find_pieces(self, texts: pa.Array) -> tuple[NDArray, NDArray, kernel.Tables]:
        data, ends = utf8_bytes(texts)
        if len(self._words) > _MAX_REMEMBERED:
            self._forget_pieces(len(self._pieces) // 4)
        while True:
            known = len(self._offsets) - 1
            pieces, starts, new, count = kernel.find_pieces(data, ends, self._pieces, known)
            if count >= 0:
                break
            kept = self._pieces[(self._pieces[:, 1] >= 0) & (self._pieces[:, 1] < known)]
            self._pieces = _map(kept[:, 0], kept[:, 1], capacity=len(self._pieces) // 2)
        if len(new):
            view = data.data
            self._learn([str(view[start:end], "utf-8") for start, end in new.tolist()])
        numbers = self._spec.grammar.numbers
        return (
            pieces,
            starts,
            kernel.Tables(self._offsets, self._words, self._roles, self._joins, numbers),
        )

    def _learn(self, pieces: list[str]) -> None:
        split = self._spec.split(pieces)
        sizes = np.cumsum(list(map(len, split))) + len(self._words)
        self._offsets = np.append(self._offsets, sizes.astype(np.int32))
        self._words = np.append(self._words, self._number(chain(*split)).astype(np.int32))
        more = len(self._ids) - len(self._roles)
        self._roles = np.append(self._roles, np.full(more, CONTENT, np.int32))

    def _number(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Over fixed terms, all unknown words share the number 0."""
        ids = self._ids
        if self._terms is None:
            return np.array([ids.setdefault(word, len(ids)) for word in words], np.int64)
        return np.array([ids.get(word, 0) for word in words], np.int64)

    def _forget_pieces(self, capacity: int) -> None:
        self._pieces = kernel.empty_map(capacity)
        self._offsets, self._words = np.ones(1, np.int32), np.zeros(1, np.int32)


def shared_scanner(spec: FeatureSpec) -> Scanner:
    """A process keeps it for all of its tasks, since only a new spelling is slow to scan."""
    if sum(map(len, list(_shared.values()))) > _MAX_SHARED_WORDS:
        _shared.clear()
    if (scanner := _shared.get(spec)) is None:
        scanner = _shared[spec] = Scanner(spec)
    return scanner


def _numbered(words: Iterable[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(dict.fromkeys(words))}


def _map(keys: NDArray, values: NDArray, capacity: int = 0) -> NDArray[np.int64]:
    table = kernel.empty_map(max(capacity, len(keys)))
    kernel.insert(table, np.ascontiguousarray(keys), np.ascontiguousarray(values))
    return table
