"""Picks out, before any parse, the passages that are likely to hold a relation.

A passage is a likely pair of adjectives with a few words on either side. It depends on nothing
but its sentence's own text, so counts are the same however the reviews are batched.
"""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.parse.grammar import (
    ADDITIONS,
    CONTRASTS,
    HEDGES,
    LINKING_VERBS,
    NEGATORS,
    OBJECT_STARTS,
    REACH,
    Rule,
)
from sdams_spark.parse.word_classes import WordClasses
from sdams_spark.text.terms.tokeniser_1 import BREAK, Tokens, tokenise

# The numbers below were chosen on the tuning domains.
_MIN_CHANCE = 0.006
_BEFORE, _AFTER = 6, 5
# How likely two adjectives are to be related, by what stands between them.
_SEPARATOR, _NOTHING, _CLAUSE, _ADVERB = 1.2, 0.3, 0.2, 0.08
_MANNER = 20.0
"""Adverbs are unlikely adjectives, but count in pairs: "quickly and quietly"."""
_BEFORE_AN_OBJECT = 0.1
"""In "clean the lid" and "like it", the first word is hardly an adjective."""

Positions = NDArray[np.int64]


def likely_passages(
    sentences: pa.Array, classes: WordClasses, rules: Set[Rule]
) -> tuple[pa.Array, Positions]:
    """The passages to parse, and the sentence that each came from."""
    split = pc.ascii_split_whitespace(sentences)
    pieces, bounds = split.values, split.offsets.to_numpy()
    by_piece = tokenise(pc.if_else(pc.equal(pieces, "&"), "and", pieces))
    tokens = Tokens(by_piece.words, by_piece.ids, by_piece.offsets[bounds])
    pairs = np.hstack(list(_likely_pairs(tokens, classes, rules)))
    first, second = _owners(by_piece.offsets, pairs)

    owners = _owners(bounds, first)
    starts = np.maximum(first - _BEFORE, bounds[owners])
    ends = np.minimum(second + 1 + _AFTER, bounds[owners + 1])
    starts, ends = _merged(starts, ends)
    # Every other list is a passage, and the rest are the gaps between them.
    runs = pa.ListArray.from_arrays(np.append(0, np.column_stack([starts, ends])), pieces)
    return pc.binary_join(runs[1::2], pa.scalar(" ", pieces.type)), _owners(bounds, starts)


def _likely_pairs(
    tokens: Tokens, classes: WordClasses, rules: Set[Rule]
) -> Iterator[tuple[Positions, Positions]]:
    """For each distance, the positions of the tokens that are likely to be related adjectives."""
    adjective, adverb = classes.chances(tokens.words).T
    is_before_object = np.roll(_among(tokens, OBJECT_STARTS), -1)
    is_before_object[tokens.offsets[tokens.offsets > 0] - 1] = False
    adjective = adjective.take(tokens.ids) * np.where(is_before_object, _BEFORE_AN_OBJECT, 1)
    is_qualifier = (adverb > 0.3).take(tokens.ids) | _among(tokens, HEDGES | NEGATORS)
    is_conjunction = _among(tokens, ADDITIONS | CONTRASTS | {"or", "as"})
    is_separator = is_conjunction | _among(tokens, {BREAK})
    is_linking = _among(tokens, LINKING_VERBS)
    is_manner = np.asarray(pc.ends_with(tokens.words, "ly")).take(tokens.ids)

    second = np.flatnonzero(adjective >= _MIN_CHANCE)
    room = second - tokens.offsets[_owners(tokens.offsets, second)]
    adjacent = np.ones(len(second), bool)
    listed, linked, joined = np.zeros((3, len(second)), bool)
    # Walk left from each likely adjective, noting what has been passed on the way.
    for distance in range(1, REACH + 1):
        at = np.maximum(second - distance, 0)
        cases: tuple[tuple[Any, float], ...] = (
            (distance > room, 0.0),
            (adjacent & joined & is_manner[at] & is_manner[second], _MANNER),
            (adjacent & listed, _SEPARATOR),
            (adjacent, (_NOTHING if distance == 1 else _ADVERB) * (Rule.STACK in rules)),
            (joined & (listed | linked), _CLAUSE),
            (linked & (distance <= 4), _CLAUSE * (Rule.SUBJECT in rules)),
        )
        closeness = np.select(*zip(*cases, strict=True))
        is_likely = closeness * adjective[at] * adjective[second] >= _MIN_CHANCE
        yield at[is_likely], second[is_likely]
        listed |= adjacent & is_separator[at]
        linked |= adjacent & ~listed & is_linking[at]
        joined |= is_conjunction[at]
        adjacent &= is_separator[at] | is_qualifier[at]


def _merged(starts: Positions, ends: Positions) -> tuple[Positions, Positions]:
    """The ranges in order, with those that overlap made one."""
    starts, ends = np.sort(starts), np.sort(ends)
    gaps = np.flatnonzero(starts[1:] >= ends[:-1])
    return np.append(starts[:1], starts[gaps + 1]), np.append(ends[gaps], ends[-1:])


def _owners(offsets: NDArray, positions: Positions) -> Positions:
    return np.searchsorted(offsets, positions, side="right") - 1


def _among(tokens: Tokens, words: Set[str]) -> NDArray[np.bool_]:
    return tokens.are_among(tuple(words))
