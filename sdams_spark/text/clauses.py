"""The one splitter into sentences and clauses, for every language.

A clause is a unit that can be quoted and is about one thing. It ends with its sentence or list
item, at a semicolon or a contrast, and at a comma or "and" where both sides can stand alone.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.text.batching import utf8_bytes
from sdams_spark.text.layout.own_words import own_parts
from sdams_spark.text.layout.passages import Says, passages
from sdams_spark.text.layout.screening import laid_out, non_answers


@dataclass(frozen=True)
class Clauses:
    """Each array has an entry for each clause, in the order of the texts."""

    rows: NDArray[np.int64]
    starts: NDArray[np.int64]
    """In UTF-8 bytes from the start of the row's text, as are `ends`."""
    ends: NDArray[np.int64]
    sentences: NDArray[np.int64]
    """A number that the clauses of one sentence share. It rises through all the rows."""
    sides: NDArray[np.int8]
    """1 under a heading such as "Pros:", -1 under one such as "Cons:", and otherwise 0."""
    is_unreal: NDArray[np.bool_]
    """Whether it is a question, a condition, a wish or a greeting."""
    texts: pa.Array

    def __len__(self) -> int:
        return len(self.rows)


def split_clauses(texts: pa.Array, language: str) -> Clauses:
    """The clauses of plain texts, without others' words, headings and non-answers."""
    from sdams_spark.text import clause_kernel  # Only now, since a light install has no Numba.

    texts = texts.fill_null("")
    data, offsets = utf8_bytes(texts)
    rows, starts, ends, sides = _passages(texts, np.diff(offsets))
    found = clause_kernel.cut(data, offsets[rows] + starts, offsets[rows] + ends, language)
    passage, starts, ends, sentences, is_unreal = found
    rows, (joined, places) = rows[passage], clause_kernel.gather(data, starts, ends)
    strings = pa.LargeStringArray.from_buffers(len(rows), *map(pa.py_buffer, (places, joined)))
    return Clauses(
        rows,
        starts - offsets[rows],
        ends - offsets[rows],
        sentences,
        sides[passage].astype(np.int8),
        is_unreal.astype(bool),
        strings.cast(pa.string()),
    )


def _passages(texts: pa.Array, sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """(4, passages): the row, start, end and side of each, in bytes and in order."""
    rows, found = laid_out(texts), []
    for row, text in zip(rows.tolist(), texts.take(rows).to_pylist(), strict=True):
        chars = size = 0
        for start, end, side, says in passages(text, own_parts(text)):
            first = size + len(text[chars:start].encode())
            chars, size = end, first + len(text[start:end].encode())
            if says is not Says.NOTHING:
                found.append((row, first, size, side))
    prose = np.delete(np.arange(len(texts)), np.r_[rows, non_answers(texts)])
    whole = np.array([prose, 0 * prose, sizes[prose], 0 * prose])
    both = np.hstack([whole, np.array(found, np.int64).reshape(-1, 4).T])
    return both[:, np.argsort(both[0], kind="stable")]
