"""The compiled loops from UTF-8 bytes to scores. `composition.py` is their plain reference.

A piece is a run of bytes between ASCII spaces. A spec's rules split each distinct piece once, in
Python, and these loops look its tokens up by a 64-bit hash. Tokens and terms live only in scratch
space that is reused from text to text. Numba keeps the machine code on disk.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.composition import (
    ALONE,
    CONCEDES,
    CONTENT,
    CONTRASTS,
    DEGREE,
    ENDS_SCOPE,
    ENDS_SENTENCE,
    MODAL,
    NEGATES,
    NEGATES_BACK,
    OPERATOR,
    SILENT,
    Numbers,
)

ENDS_JOIN = 1 << 15
"""A role that spares most tokens the search for a join."""
_NO_TERM = -1
_compiled = cached_compiler(__name__, Numbers.__module__)
_inlined = njit(inline="always")


class Tables(NamedTuple):
    """What a spec says about the pieces and the words seen so far."""

    piece_offsets: NDArray[np.int32]
    piece_words: NDArray[np.int32]
    roles: NDArray[np.int32]
    joins: NDArray[np.int64]
    numbers: Numbers


@_inlined
def term_key(first: int, second: int, kind: int) -> int:
    """Two word numbers, of which the second is -1 for a single word, and a kind of 0 or 1."""
    return (first << 32) | ((second + 1) << 1) | kind


def empty_map(capacity: int) -> NDArray[np.int64]:
    """A hash table of (key, value) rows, with values from 0 up, that is never over half full."""
    return np.full((2 << int(capacity).bit_length(), 2), -1, np.int64)


@_inlined
def _slot(table: NDArray, key: int) -> int:
    mask = len(table) - 1
    at = np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    while table[at, 0] != key and table[at, 1] >= 0:
        at = (at + 1) & mask
    return at  # type: ignore[return-value]


@_compiled
def insert(table: NDArray, keys: NDArray, values: NDArray) -> None:
    for number in range(len(keys)):
        at = _slot(table, keys[number])
        table[at, 0], table[at, 1] = keys[number], values[number]


@_compiled
def find_pieces(
    data: NDArray, offsets: NDArray, known: NDArray, count: int
) -> tuple[NDArray, NDArray, NDArray, int]:
    """Each text's pieces by number, their offsets, and (start, end) of those that were new.

    New pieces enter `known`. If it gets half full, the count that is returned is -1.
    """
    pieces = np.empty((offsets[-1] - offsets[0]) // 2 + len(offsets), np.int32)
    new = np.empty((len(known) // 2 - count + 1, 2), np.int64)
    starts, used, added = np.zeros(len(offsets), np.int64), 0, 0
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        while at < end:
            start, digest = at, np.uint64(0xCBF29CE484222325)
            while at < end:
                byte = data[np.uint64(at)]
                if byte <= 32 and (byte == 32 or 9 <= byte <= 13):
                    break
                digest = (digest ^ np.uint64(byte)) * np.uint64(0x100000001B3)  # FNV-1a.
                at += 1
            if at > start:
                slot = _slot(known, np.int64(digest))  # type: ignore[arg-type]
                if known[slot, 1] < 0:
                    if added == len(new):
                        return pieces, starts, new, -1
                    known[slot, 0], known[slot, 1] = np.int64(digest), count + added
                    new[added, 0], new[added, 1] = start, at
                    added += 1
                pieces[used] = known[slot, 1]
                used += 1
            at += 1
        starts[row + 1] = used
    return pieces[:used], starts, new[:added], count + added


@_compiled
def _scratch(pieces: NDArray, starts: NDArray, tables: Tables) -> tuple[NDArray, NDArray, int]:
    """Room for the longest text's tokens and terms, and the number of words in all the texts."""
    longest = total = 0
    for row in range(len(starts) - 1):
        size = 0
        for piece in pieces[starts[row] : starts[row + 1]]:
            size += tables.piece_offsets[piece + 1] - tables.piece_offsets[piece]
        longest, total = max(longest, size), total + size
    return np.empty((5, 2 * longest + 2), np.int64), np.empty((2, 2 * longest + 2)), total


@_compiled
def _negate(
    size: int, roles: NDArray, ahead: NDArray, kinds: NDArray, emphases: NDArray, numbers: Numbers
) -> None:
    following = 0
    for at in range(size - 1, -1, -1):
        ahead[at] = following
        following = 0 if roles[at] & ENDS_SCOPE else following | roles[at]
    left, stress, last_content = 0, 1.0, -1
    for at in range(size):
        role = roles[at]
        if role & ENDS_SCOPE:
            left, last_content = 0, -1
            stress = numbers.before_contrast if role & CONCEDES else 1.0
        if stress > 1:
            roles[at] |= ALONE
        is_term = not role & SILENT and (role & CONTENT or not left)
        kinds[at], emphases[at] = min(left, 1) if is_term else _NO_TERM, stress
        if role & CONTENT:
            left, last_content = max(left - 1, 0), at
        if role & MODAL and ahead[at] & DEGREE:
            left, stress = 0, numbers.stressed
        elif role & NEGATES and ahead[at] & CONTENT:
            left = numbers.scope
        elif role & NEGATES_BACK and last_content >= 0:
            kinds[last_content], emphases[last_content] = 1, stress
        else:
            continue
        if role & OPERATOR:
            kinds[at] = _NO_TERM


@_compiled
def _emphasise(
    size: int, roles: NDArray, ends: NDArray, emphases: NDArray, numbers: Numbers
) -> None:
    sentences = 0
    for at in range(size):
        if at == size - 1 or (roles[at] & ENDS_SENTENCE and not roles[at + 1] & ENDS_SENTENCE):
            ends[sentences] = at + 1
            sentences += 1
    for number in range(sentences):
        start, place, turn = ends[number - 1] if number else 0, 1.0, -1
        if sentences > 3 and number == 0:
            place = numbers.first_sentence
        elif sentences > 3 and number >= sentences - 2:
            place = numbers.last_sentences
        for at in range(start, ends[number]):
            if roles[at] & CONTRASTS:
                turn = at
        after = place * numbers.after_contrast if turn >= 0 else place
        for at in range(start, ends[number]):
            emphases[at] *= place * numbers.before_contrast if at < turn else after


@_compiled
def _compose(pieces: NDArray, tables: Tables, ints: NDArray, floats: NDArray) -> tuple[int, int]:
    """How many tokens and terms a text has. The terms are left in `ints[0]` and `floats[0]`."""
    keys, tokens, roles, kinds, spare = ints[0], ints[1], ints[2], ints[3], ints[4]
    values, emphases, size, count = floats[0], floats[1], 0, 0
    offsets, words, word_roles, joins, numbers = tables
    for piece in pieces:
        for at in range(offsets[piece], offsets[piece + 1]):
            word = int(words[at])
            while size and word_roles[word] & ENDS_JOIN:
                whole = joins[_slot(joins, term_key(tokens[size - 1], word, 0)), 1]
                if whole < 0:
                    break
                word, size = whole, size - 1
            tokens[size], roles[size] = word, word_roles[word]
            size += 1
    _negate(size, roles, spare, kinds, emphases, numbers)
    _emphasise(size, roles, spare, emphases, numbers)
    kinds[size] = _NO_TERM
    for at in range(size):
        if kinds[at] == _NO_TERM:
            continue
        keys[count], values[count] = term_key(tokens[at], -1, kinds[at]), emphases[at]
        count += 1
        if (
            numbers.bigrams
            and kinds[at + 1] != _NO_TERM
            and not (roles[at] | roles[at + 1]) & ALONE
        ):
            keys[count], values[count] = (
                term_key(tokens[at], tokens[at + 1], kinds[at]),
                emphases[at],
            )
            count += 1
    return size, count


@_compiled
def _known_once(count: int, keys: NDArray, values: NDArray, columns: NDArray, seen: NDArray) -> int:
    """Turn the keys into distinct columns, in place. `seen` is all zeros before and after."""
    for at in range(count):  # A loop of its own, so that its cache misses overlap.
        keys[at] = columns[_slot(columns, keys[at]), 1]
    kept = 0
    for at in range(count):
        column = keys[at]
        if column >= 0 and seen[column]:
            values[seen[column] - 1] = max(values[seen[column] - 1], values[at])
        elif column >= 0:
            keys[kept], values[kept], seen[column] = column, values[at], kept + 1
            kept += 1
    for at in range(kept):
        seen[keys[at]] = 0
    return kept


@_compiled
def sum_weights(
    pieces: NDArray, starts: NDArray, tables: Tables, columns: NDArray, weights: NDArray
) -> NDArray:
    """(3, texts): the sum of weight times emphasis, the number of tokens, and of known terms."""
    ints, floats, _ = _scratch(pieces, starts, tables)
    found, seen = np.zeros((3, len(starts) - 1)), np.zeros(len(weights), np.int32)
    for row in range(len(starts) - 1):
        size, count = _compose(pieces[starts[row] : starts[row + 1]], tables, ints, floats)
        count, total = _known_once(count, ints[0], floats[0], columns, seen), 0.0
        for at in range(count):
            total += weights[ints[0, at]] * floats[0, at]
        found[0, row], found[1, row], found[2, row] = total, size, count
    return found


@_compiled
def list_terms(
    pieces: NDArray, starts: NDArray, tables: Tables, columns: NDArray, width: int
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The texts as CSR's (data, indices, indptr), and their lengths.

    With a negative `width`, the indices are the keys of all terms, known or not, and may repeat.
    """
    ints, floats, words = _scratch(pieces, starts, tables)
    data, indices = np.empty(2 * words, np.float32), np.empty(2 * words, np.int64)
    indptr, lengths = np.zeros(len(starts), np.int64), np.zeros(len(starts) - 1)
    seen, used = np.zeros(max(width, 0), np.int32), 0
    for row in range(len(starts) - 1):
        lengths[row], count = _compose(pieces[starts[row] : starts[row + 1]], tables, ints, floats)
        if width >= 0:
            count = _known_once(count, ints[0], floats[0], columns, seen)
        for at in range(count):
            data[used + at], indices[used + at] = floats[0, at], ints[0, at]
        indptr[row + 1] = used = used + count
    return data[:used].copy(), indices[:used], indptr, lengths
