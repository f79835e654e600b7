"""Terms: what a model has a weight for. A term's kind is data, and never part of its spelling."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

GLUE = "\u00a0"
"""Joins the words of a fixed phrase into one token. No token holds it otherwise."""


class Kind(IntEnum):
    """Stored by name. J, V, N and O are the feature ensemble's tag groups."""

    plain = 0
    negated = 1
    J = 2
    V = 3
    N = 4
    O = 5  # noqa: E741


_KIND_NAMES = pa.array(list(Kind.__members__))


class Term(NamedTuple):
    spelling: str
    """One token, or two with a space between them."""
    kind: int = Kind.plain

    def __str__(self) -> str:
        words = self.spelling.replace(GLUE, " ")
        return f"{words} ({Kind(self.kind).name})" if self.kind else words


@dataclass(frozen=True)
class Terms:
    """Distinct terms in a fixed order: the columns of documents and of a model's weights."""

    spellings: pa.Array
    kinds: NDArray[np.int8]

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Terms":
        listed = list(terms)
        spellings = pa.array([spelling for spelling, _ in listed], pa.string())
        return cls(spellings, np.array([kind for _, kind in listed], np.int8))

    @classmethod
    def all_of_kind(cls, spellings: pa.Array, kind: Kind = Kind.plain) -> "Terms":
        return cls(spellings.cast(pa.string()), np.full(len(spellings), kind, np.int8))

    @classmethod
    def of_named_kinds(cls, spellings: pa.Array, kinds: pa.Array) -> "Terms":
        return cls(spellings, pc.index_in(kinds, _KIND_NAMES).to_numpy().astype(np.int8))

    @classmethod
    def union(cls, parts: Iterable["Terms"]) -> "Terms":
        """Each term once, in the order in which it first appears."""
        keys = pc.unique(pa.chunked_array([part._keys for part in parts], pa.string()))
        kinds = pc.utf8_slice_codeunits(keys, 0, 1).cast(pa.int8()).to_numpy()
        return cls(pc.utf8_slice_codeunits(keys, 1), kinds)

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, rows: NDArray) -> "Terms":
        at = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Terms(self.spellings.take(at), self.kinds[at])

    def to_list(self) -> list[Term]:
        return list(map(Term, self.spellings.to_pylist(), self.kinds.tolist()))

    def kind_names(self) -> pa.Array:
        return _KIND_NAMES.take(self.kinds)

    def columns(self, terms: "Terms") -> NDArray[np.int32]:
        """Where each of `terms` stands among these, or -1."""
        return pc.index_in(terms._keys, self._keys).fill_null(-1).to_numpy()

    def as_kind(self, kind: Kind) -> "Terms":
        return Terms.all_of_kind(self.spellings, kind)

    def holding(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """For each term, whether one of its tokens is among `words`."""
        found = np.asarray(pc.is_in(self.tokens.values, pa.array(list(words), pa.string())))
        offsets = self.tokens.offsets.to_numpy()
        return found[offsets[:-1]] | found[offsets[1:] - 1]

    @cached_property
    def tokens(self) -> pa.ListArray:
        return pc.split_pattern(self.spellings, " ")

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return np.diff(self.tokens.offsets.to_numpy()) == 1

    @cached_property
    def _keys(self) -> pa.Array:
        # Arrow looks up strings, but not pairs.
        kinds = pa.array(self.kinds).cast(pa.string())
        return pc.binary_join_element_wise(kinds, self.spellings, "")
