"""The compiled loops of the clause splitter: bytes to tokens with roles, and those to clauses."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.text import clause_roles as r
from sdams_spark.text.compiling import cached_compiler
from sdams_spark.text.terms import kernel
from sdams_spark.text.terms.kernel import find_slot

_compiled = cached_compiler(__name__, r.__name__, kernel.__name__)
_PRIME = 0x100000001B3
_LONG_ENOUGH, _RUN_ON = 5, 40
"""The words that always suffice for a clause, and those after which any pause ends one."""
_WORD_SIZE = 2
"""In syllables, for scripts that are counted in those."""
_AFTERTHOUGHT, _LEANING, _NOTE, _STATEMENT = range(4)
"""As in "(small but) very clean", "with a view", "rude staff" and "it broke"."""
_CUTS = r.PAUSES | r.JOINS | r.BREAKS | r.BREAKS_AFTER | r.ENDS


class _Tables(NamedTuple):
    kinds: NDArray[np.uint8]
    lower: NDArray[np.uint16]
    words: NDArray
    """A hash table of roles, by the hash of a word or phrase."""


def cut(data: NDArray, starts: NDArray, ends: NDArray, language: str) -> NDArray[np.int64]:
    """(5, clauses): the passage, start, end and sentence of each, and whether it is unreal."""
    return np.ascontiguousarray(_cut(data, starts, ends, _tables(language)).T)


@_compiled
def gather(data: NDArray, starts: NDArray, ends: NDArray) -> tuple[NDArray, NDArray]:
    """Those ranges of bytes side by side, with spaces for line breaks, and their offsets."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    offsets[1:] = np.cumsum(ends - starts)
    joined = np.empty(offsets[-1], np.uint8)
    for number in range(len(starts)):
        source, target = data[starts[number] : ends[number]], joined[offsets[number] :]
        for at in range(len(source)):
            target[at] = max(source[at], 32)
    return joined, offsets


@cache
def _tables(language: str) -> _Tables:
    bare, roles = _Tables(*r.characters(), kernel.empty_map(1)), dict[int, int]()
    tokens = np.empty((4, 256), np.int64)
    for phrase, role in r.word_roles(language).items():
        data = np.frombuffer(phrase.encode(), np.uint8)
        size = _tokenise(data, 0, len(data), bare, tokens)
        key = last = int(tokens[3, size - 1])
        for at in reversed(range(size - 1)):
            key = int(_extended(key, tokens[3, at]))
        roles[key] = roles.get(key, 0) & r.ENDS_PHRASE | role
        if size > 1:
            roles[last] = roles.get(last, r.CONTENT) | r.ENDS_PHRASE
    words = kernel.empty_map(4 * len(roles))
    kernel.insert(words, np.array(list(roles), np.int64), np.array(list(roles.values()), np.int64))
    return bare._replace(words=words)


@_compiled
def _extended(digest: int, more: int) -> int:
    return (digest * _PRIME) ^ more


@_compiled
def _character(data: NDArray, at: int) -> tuple[int, int]:
    """The character that starts here, and its size. All beyond 16 bits are one symbol."""
    byte = np.int64(data[np.uint64(at)])
    if byte < 0x80:
        return byte, 1  # type: ignore[return-value]
    if byte < 0xE0:
        return (byte & 31) << 6 | data[at + 1] & 63, 2
    if byte < 0xF0:
        return (byte & 15) << 12 | (data[at + 1] & 63) << 6 | data[at + 2] & 63, 3
    return 0x2605, 4


@_compiled
def _tokenise(data: NDArray, at: int, end: int, tables: _Tables, tokens: NDArray) -> int:
    """Fill `tokens` with each one's start, end, roles and hash, and return their number."""
    kinds, lower, words = tables
    starts, ends, roles, digests = tokens[0], tokens[1], tokens[2], tokens[3]
    size = depth = 0
    while at < end:
        start = at
        char, width = _character(data, at)
        kind, digest, at = kinds[char], int(np.int64(lower[char])), at + width
        if kind == r.SPACE:
            continue
        if kind == r.LETTER or kind == r.SYLLABLE:
            while kind == r.LETTER and at < end:
                following, width = _character(data, at)
                if kinds[following] != r.LETTER:
                    break
                digest, at = _extended(digest, lower[following]), at + width
            role = words[find_slot(words, digest), 1]
            role = (r.CONTENT if role < 0 else role) | r.WORD
            if role & r.ENDS_PHRASE:
                key, longest = digest, 0
                for back in range(1, min(size + 1, r.LONGEST_PHRASE)):
                    key = _extended(key, digests[size - back])
                    listed = words[find_slot(words, key), 1]
                    if listed >= 0:
                        role, longest = listed | r.WORD, back
                size -= longest
                if longest:
                    start, digest = starts[size], 0
            if at - start == 1 and 65 <= char <= 90 and char != 73:  # An initial, but not "I".
                role |= r.ABBREVIATION
        else:
            after_abbreviation = size > 0 and roles[size - 1] & r.ABBREVIATION != 0
            role = _mark(data, start, at, end, kind, after_abbreviation)
            depth = 0 if role & r.ENDS else max(depth + (kind == r.OPENER) - (kind == r.CLOSER), 0)
        if depth:
            role &= ~_CUTS
        starts[size], ends[size], roles[size], digests[size] = start, at, role, digest
        size += 1
    return size


@_compiled
def _mark(data: NDArray, start: int, at: int, end: int, kind: int, is_abbreviated: bool) -> int:
    """The roles of the punctuation in `data[start:at]`, by what stands beside it."""
    before, after = data[start - 1] if start else 32, data[at] if at < end else 32
    is_open = after <= 32 or at - start > 1
    if kind == r.DOT:
        # Dumps that dropped line breaks run sentences together: "a good read.One thing".
        runs_on = before >= 97 and 65 <= after <= 90
        is_end = is_open or runs_on or after in (34, 41) or after >= 0xE0 or before == 46
        return r.ENDS if is_end and not is_abbreviated else 0
    if kind == r.STOP:
        return r.ENDS
    if kind == r.QUERY:
        return r.ENDS | r.ASKS if is_open or not 97 <= after <= 122 else 0
    if kind == r.SEMICOLON:
        return r.BREAKS if is_open else 0
    if kind == r.COMMA:
        return 0 if 48 <= before <= 57 and 48 <= after <= 57 else r.PAUSES
    if kind == r.DASH:
        return r.PAUSES if (is_open and before <= 32) or at - start > 1 or before == 45 else 0
    return 0


@_compiled
def _standing(tokens: NDArray, first: int, end: int) -> int:
    """How well these tokens stand as a clause of their own."""
    roles, held, opening, size = tokens[2], 0, 0, 0
    for at in range(first, end):
        if roles[at] & r.WORD:
            opening, held = opening or roles[at], held | roles[at]
            is_syllable = tokens[1, at] - tokens[0, at] == 3 and 0x3000 <= tokens[3, at] < 0x10000
            size += 1 if is_syllable else _WORD_SIZE
    if size <= 2 * _WORD_SIZE and not held & (r.CONTENT | r.SUBJECT | r.GREETS):
        return _AFTERTHOUGHT
    if opening & r.LEANS or (opening & r.VERB and not opening & r.SUBJECT):
        return _LEANING
    if held & (r.VERB | r.SUBJECT) and held & (r.CONTENT | r.JUDGES) and size > _WORD_SIZE:
        return _STATEMENT
    is_note = held & r.JUDGES and held & r.CONTENT
    return _NOTE if is_note or held & r.GREETS or size >= _LONG_ENOUGH * _WORD_SIZE else _LEANING


@_compiled
def _end_of_clause(tokens: NDArray, first: int, end: int) -> tuple[int, int]:
    """In a sentence's tokens: where the clause that starts at `first` ends, and the next starts."""
    roles, at = tokens[2], first
    while at < end and not roles[at] & _CUTS:
        at += 1
    left = last = _standing(tokens, first, at) if at < end else _LEANING
    while at < end:
        gap, between = at, 0
        while at < end and roles[at] & _CUTS:
            between, at = between | roles[at], at + 1
        following = at
        while at < end and not roles[at] & _CUTS:
            at += 1
        if following == end:
            break
        if between & r.BREAKS_AFTER:
            return gap + 1, following
        right, is_after_pause = _standing(tokens, following, at), between & r.PAUSES != 0
        both_stand = left >= _NOTE and right >= _NOTE
        if not is_after_pause:
            # Neither "it is big and well designed", nor "we ate and the food and wine were good".
            starts_anew = roles[following] & (r.SUBJECT | r.ARTICLE) != 0
            both_stand &= starts_anew or (last >= _NOTE and right >= left)
        # "Small, yet it holds a lot", but not "the food, however, was cold".
        is_turn = is_after_pause and roles[following - 1] & r.TURNS != 0 and left >= _NOTE
        is_run_on = is_after_pause and gap - first > _RUN_ON
        if both_stand or (right != _AFTERTHOUGHT and (between & r.BREAKS or is_turn or is_run_on)):
            return gap, following
        completes = roles[following] & r.VERB != 0 and not roles[first] & r.LEANS
        left, last = _STATEMENT if completes else max(left, right), right
    return end, end


@_compiled
def _is_unreal(roles: NDArray, is_question: bool, is_last: bool) -> bool:
    """A condition or a wish counts if it comes before any judgement: not "great if you swim"."""
    if is_question and (is_last or roles[0] & r.VERB):
        return True
    for role in roles:
        if role & (r.UNREAL | r.GREETS | r.JUDGES):
            return not role & r.JUDGES
    return False


@_compiled
def _cut(data: NDArray, starts: NDArray, ends: NDArray, tables: _Tables) -> NDArray[np.int64]:
    longest = (ends - starts).max() if len(starts) else 0
    tokens, found = np.empty((4, longest + 1), np.int64), np.empty((1024, 5), np.int64)
    roles, count, sentence = tokens[2], 0, 0
    for passage in range(len(starts)):
        size, first = _tokenise(data, starts[passage], ends[passage], tables, tokens), 0
        if count + size > len(found):
            found = np.concatenate((found, np.empty((count + size, 5), np.int64)))
        while first < size:
            end, held = first, 0
            while end < size and not (roles[end] & r.ENDS and held & r.WORD):
                held, end = held | roles[end], end + 1
            # Closing quotes and emoji stay with their sentence, and opening ones go with theirs.
            last_word = end
            while end < size and not roles[end] & r.WORD:
                held, end = held | roles[end], end + 1
            while last_word + 1 < end < size and tokens[1, end - 1] == tokens[0, end]:
                if roles[end - 1] & r.ENDS:
                    break
                end -= 1
            while first < last_word - 1 and roles[first] & _CUTS:
                first += 1
            while first < last_word:
                stop, following = _end_of_clause(tokens, first, last_word)
                is_last = stop == last_word
                if stop > first:
                    found[count, 0], found[count, 1] = passage, tokens[0, first]
                    found[count, 2] = tokens[1, (end if is_last else stop) - 1]
                    found[count, 3] = sentence
                    found[count, 4] = _is_unreal(roles[first:stop], held & r.ASKS != 0, is_last)
                    count += 1
                first = following
            first, sentence = end, sentence + 1
    return found[:count]
