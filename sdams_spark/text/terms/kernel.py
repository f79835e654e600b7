"""The compiled loops from UTF-8 bytes to scores. `composition.py` is their plain reference.

A piece is a run of bytes between ASCII spaces. A spec's rules split each distinct piece once, in
Python, and these loops look its tokens up by a 64-bit hash. Tokens and terms live only in scratch
space that is reused from text to text. Numba keeps the machine code on disk.

A processor cannot predict a branch on the text. So the hot loops write each item first, and then
count it or not.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.terms.composition import (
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
    TURNS_CLAUSE,
    TURNS_WORD,
    Numbers,
)

STARTS_JOIN, ENDS_JOIN = 1 << 14, 1 << 15
"""Roles that spare most tokens the search for a join."""
UNFINISHED = 1 << 16
_NO_TERM = -1
_ACTS = SILENT | ENDS_SCOPE | MODAL | NEGATES | NEGATES_BACK | TURNS_WORD | TURNS_CLAUSE
_compiled = cached_compiler(__name__, Numbers.__module__)
_inlined = njit(inline="always")
_index = np.uint64
"""Numba tests a signed index for being negative, which slows a tight loop."""


class Tables(NamedTuple):
    """What a spec says about the pieces and the words seen so far."""

    piece_offsets: NDArray[np.int32]
    piece_words: NDArray[np.int32]
    """Never empty: the first place belongs to no piece."""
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
def _first_slot(table: NDArray, key: int) -> np.int64:
    mixed = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
    return np.int64(mixed) & (len(table) - 1)


@_inlined
def find_slot(table: NDArray, key: int) -> np.uint64:
    at, mask = _first_slot(table, key), len(table) - 1
    while (table[_index(at), 0] != key) & (table[_index(at), 1] >= 0):
        at = (at + 1) & mask
    return _index(at)


@_compiled
def insert(table: NDArray, keys: NDArray, values: NDArray) -> None:
    for number in range(len(keys)):
        at = find_slot(table, keys[number])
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
                byte = data[_index(at)]
                if byte <= 32 and (byte == 32 or 9 <= byte <= 13):
                    break
                digest = (digest ^ np.uint64(byte)) * np.uint64(0x100000001B3)  # FNV-1a.
                at += 1
            if at > start:
                slot = find_slot(known, np.int64(digest))  # type: ignore[arg-type]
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
def _look_ahead(start: int, size: int, roles: NDArray, ahead: NDArray) -> int:
    """For the rest of a clause, note all the roles that follow each token. Returns its end."""
    end, following = start + 1, 0
    while end < size and not roles[end] & ENDS_SCOPE:
        end += 1
    for at in range(end - 1, start - 1, -1):
        ahead[at], following = following, following | roles[at]
    return end


@_compiled
def _negate(
    size: int, roles: NDArray, ahead: NDArray, kinds: NDArray, emphases: NDArray, numbers: Numbers
) -> None:
    left, stress, last_content, seen = 0, 1.0, -1, 0
    for at in range(size):
        role = roles[at]
        if not (role & _ACTS) | left | (stress > 1):  # Most words, with no branch on which.
            kinds[at], emphases[at] = 0, stress
            last_content = at if role & CONTENT else last_content
            continue
        if role & (MODAL | NEGATES) and at >= seen:
            seen = _look_ahead(at, size, roles, ahead)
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
        elif role & (TURNS_WORD | TURNS_CLAUSE) and last_content >= 0:
            _turn(kinds, roles, last_content, at, numbers.back_scope)
        else:
            continue
        if role & OPERATOR:
            kinds[at] = _NO_TERM


@_compiled
def _turn(kinds: NDArray, roles: NDArray, last: int, end: int, scope: int) -> None:
    first = last
    while first and not roles[first - 1] & ENDS_SCOPE:
        is_in_the_run = roles[first - 1] & CONTENT and last - first + 1 < scope
        if roles[end] & TURNS_WORD and not is_in_the_run:
            break
        first -= 1
    for at in range(first, end):
        kinds[at] = 1 - kinds[at] if kinds[at] != _NO_TERM and roles[at] & CONTENT else _NO_TERM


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
def _list_words(pieces: NDArray, offsets: NDArray, words: NDArray, listed: NDArray) -> int:
    size, last = 0, len(words) - 1
    for piece in pieces:
        start, end = offsets[_index(piece)], offsets[_index(piece + 1)]
        listed[_index(size)] = words[_index(min(start, last))]
        listed[_index(size + 1)] = words[_index(min(start + 1, last))]
        if end - start > 2:
            for at in range(2, end - start):
                listed[size + at] = words[start + at]
        size += end - start
    return size


@_compiled
def _join(words: NDArray, tables: Tables, tokens: NDArray, roles: NDArray) -> int:
    word_roles, joins, size, before = tables.roles, tables.joins, 0, 0
    for word in words:
        role = word_roles[_index(word)]
        whole, its_role, start = word, role, size
        while (before & STARTS_JOIN != 0) & (its_role & ENDS_JOIN != 0):
            whole = joins[find_slot(joins, term_key(tokens[start - 1], whole, 0)), 1]
            if whole < 0:
                break
            its_role, start = word_roles[whole], start - 1
            before = roles[start - 1] if start else 0
            if not its_role & UNFINISHED:
                word, role, size = whole, its_role, start
        tokens[_index(size)], roles[_index(size)], before = word, role, role
        size += 1
    return size


@_compiled
def _compose(pieces: NDArray, tables: Tables, ints: NDArray, floats: NDArray) -> tuple[int, int]:
    """How many tokens and terms a text has. The terms are left in `ints[0]` and `floats[0]`."""
    keys, tokens, roles, kinds, spare = ints[0], ints[1], ints[2], ints[3], ints[4]
    values, emphases, numbers, count = floats[0], floats[1], tables.numbers, 0
    words = _list_words(pieces, tables.piece_offsets, tables.piece_words, spare)
    size = _join(spare[:words], tables, tokens, roles)
    _negate(size, roles, spare, kinds, emphases, numbers)
    _emphasise(size, roles, spare, emphases, numbers)
    kinds[size] = _NO_TERM
    for at in range(size):
        token, following, kind, emphasis = tokens[at], tokens[at + 1], kinds[at], emphases[at]
        is_term, may_pair = kind != _NO_TERM, (roles[at] | roles[at + 1]) & ALONE == 0
        keys[_index(count)], values[_index(count)] = term_key(token, -1, kind), emphasis
        count += is_term
        keys[_index(count)], values[_index(count)] = term_key(token, following, kind), emphasis
        count += numbers.bigrams & is_term & may_pair & (kinds[at + 1] != _NO_TERM)
    return size, count


@_compiled
def _known_once(count: int, ints: NDArray, values: NDArray, columns: NDArray, most: NDArray) -> int:
    """Turn the keys in `ints[0]` into distinct columns, in place, each with its greatest emphasis.

    `most` is all zeros before and after.
    """
    keys, found, spare = ints[0], ints[1], ints[2]
    for at in range(count):  # With no branch in it, its cache misses overlap.
        slot = _index(_first_slot(columns, keys[at]))
        spare[at], found[at] = columns[slot, 0], columns[slot, 1]
    displaced = 0
    for at in range(count):  # The few keys that may be in a later slot.
        is_taken = (spare[at] != keys[at]) & (found[at] >= 0)
        spare[_index(displaced)] = at
        displaced += is_taken
    for at in spare[:displaced]:
        found[_index(at)] = columns[find_slot(columns, keys[_index(at)]), 1]
    known = kept = 0
    for at in range(count):
        keys[_index(known)], values[_index(known)] = found[at], values[at]
        known += found[at] >= 0
    for at in range(known):
        most[_index(keys[at])] = max(most[_index(keys[at])], values[at])
    for at in range(known):
        column = _index(keys[at])
        emphasis, most[column] = most[column], 0
        keys[_index(kept)], values[_index(kept)] = column, emphasis
        kept += emphasis > 0
    return kept


@_compiled
def sum_weights(
    pieces: NDArray, starts: NDArray, tables: Tables, columns: NDArray, weights: NDArray
) -> NDArray:
    """(3, texts): the sum of weight times emphasis, the number of tokens, and of known terms."""
    ints, floats, _ = _scratch(pieces, starts, tables)
    found, most = np.zeros((3, len(starts) - 1)), np.zeros(len(weights))
    for row in range(len(starts) - 1):
        size, count = _compose(pieces[starts[row] : starts[row + 1]], tables, ints, floats)
        count, total = _known_once(count, ints, floats[0], columns, most), 0.0
        for at in range(count):
            total += weights[_index(ints[0, at])] * floats[0, at]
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
    most, used = np.zeros(max(width, 0)), 0
    for row in range(len(starts) - 1):
        lengths[row], count = _compose(pieces[starts[row] : starts[row + 1]], tables, ints, floats)
        if width >= 0:
            count = _known_once(count, ints, floats[0], columns, most)
        for at in range(count):
            data[used + at], indices[used + at] = floats[0, at], ints[0, at]
        indptr[row + 1] = used = used + count
    return data[:used].copy(), indices[:used], indptr, lengths
