"""Picks out the passages that may hold a relation: by their words, and then by their tags.

A passage is a likely pair of adjectives with a few words on either side. It depends on nothing
but its sentence's own text, so counts are the same however the reviews are batched.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.tokens import Doc

from sdams_spark.parse.grammar import (
    ADDITIONS,
    ADJECTIVE_TAGS,
    CONTRASTS,
    DETERMINER_LIKE,
    HEDGES,
    LINKING_VERBS,
    NEGATORS,
    OBJECT_STARTS,
    REACH,
    STAND_IN_TAGS,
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

_JOINS = ADDITIONS | CONTRASTS | {"or", ","}
_LISTED_NOUN = re.compile(
    rb"""(?: (?<=J,) | (?<=V) | (?<=VR) ) N (?= (?:,&?|&) R? J [^JNS] )  # is LIGHT and cheap
    | (?<=[VR,]J&) N (?=\.)  # is small and LIGHT.
    """,
    re.VERBOSE,
)


def likely_passages(
    sentences: pa.Array, classes: WordClasses, by_paper: bool
) -> tuple[pa.Array, Positions]:
    """The passages to parse, and the sentence that each came from."""
    split = pc.ascii_split_whitespace(sentences)
    pieces, bounds = split.values, split.offsets.to_numpy()
    by_piece = tokenise(pc.if_else(pc.equal(pieces, "&"), "and", pieces))
    tokens = Tokens(by_piece.words, by_piece.ids, by_piece.offsets[bounds])
    pairs = np.hstack(list(_likely_pairs(tokens, classes, by_paper)))
    first, second = _owners(by_piece.offsets, pairs)

    owners = _owners(bounds, first)
    starts = np.maximum(first - _BEFORE, bounds[owners])
    ends = np.minimum(second + 1 + _AFTER, bounds[owners + 1])
    starts, ends = _merged(starts, ends)
    # Every other list is a passage, and the rest are the gaps between them.
    runs = pa.ListArray.from_arrays(np.append(0, np.column_stack([starts, ends])), pieces)
    return pc.binary_join(runs[1::2], pa.scalar(" ", pieces.type)), _owners(bounds, starts)


def _likely_pairs(
    tokens: Tokens, classes: WordClasses, by_paper: bool
) -> Iterator[tuple[Positions, Positions]]:
    """For each distance, the positions of the tokens that are likely to be related adjectives."""
    adjective, adverb = classes.chances(tokens.words).T
    is_before_object = np.roll(tokens.are_among(tuple(OBJECT_STARTS)), -1)
    is_before_object[tokens.offsets[tokens.offsets > 0] - 1] = False
    adjective = adjective.take(tokens.ids) * np.where(is_before_object, _BEFORE_AN_OBJECT, 1)
    is_qualifier = (adverb > 0.3).take(tokens.ids) | tokens.are_among((*HEDGES, *NEGATORS))
    is_conjunction = tokens.are_among((*ADDITIONS, *CONTRASTS, "or", "as"))
    is_separator = is_conjunction | tokens.are_among((BREAK,))
    is_linking = tokens.are_among(tuple(LINKING_VERBS))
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
            (adjacent, (_NOTHING if distance == 1 else _ADVERB) * by_paper),
            (joined & (listed | linked), _CLAUSE),
            (linked & (distance <= 4), _CLAUSE * by_paper),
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


def mend_lists(docs: Sequence[Doc]) -> None:
    """Tags as an adjective each singular noun that stands in a list of them."""
    tags, words, owners = _tokens(docs)
    letters = {
        "V": _is_in(words, LINKING_VERBS),
        ",": _is_in(words, [","]),
        "&": _is_in(words, ADDITIONS),
        "J": _is_in(tags, ADJECTIVE_TAGS) & ~_is_in(words, DETERMINER_LIKE),
        "N": _is_in(tags, ["NN"]),
        "S": _is_in(tags, ["NNS", "NNP", "HYPH"]),
        "R": _is_in(tags, ["RB"]),
        ".": _is_in(tags, ["."]),
    }
    spelt = np.select(list(letters.values()), list(map(ord, letters)), ord("x")).astype(np.uint8)
    starts = np.searchsorted(owners, np.arange(len(docs)))
    # Two letters before each passage keep a match from reaching into its neighbours.
    text = np.insert(spelt, np.repeat(starts, 2), ord(" ")).tobytes() + b" "
    starts += 2 * np.arange(1, len(docs) + 1)
    for match in _LISTED_NOUN.finditer(text):
        owner = int(np.searchsorted(starts, match.start(), "right")) - 1
        docs[owner][int(match.start() - starts[owner])].tag_ = "JJ"


def worth_parsing(docs: Sequence[Doc], by_paper: bool) -> list[Doc]:
    """The tagged passages in which two words that may describe are within reach of each other."""
    tags, words, owners = _tokens(docs)

    # An adverb or a participle stands in for an adjective almost only as part of a list.
    joins = np.flatnonzero(_is_in(words, _JOINS))
    is_listed = np.zeros(len(words), bool)
    for step in (-1, 1, 2):
        beside = (joins + step).clip(0, len(words) - 1)
        is_listed[beside[owners[beside] == owners[joins]]] = True
    describes = _is_in(tags, ADJECTIVE_TAGS) | (_is_in(tags, STAND_IN_TAGS) & is_listed)
    describes &= ~_is_in(words, DETERMINER_LIKE | NEGATORS | CONTRASTS)

    at = np.flatnonzero(describes | _is_in(words, ["-"]))
    is_pair = (np.diff(owners[at]) == 0) & (np.diff(at) <= REACH + 2)  # A compound is 3 tokens.
    if not by_paper:  # The other rules need a conjunction or a comma.
        is_pair &= np.diff(np.cumsum(_is_in(words, _JOINS | {"as"}))[at]) > 0
    return [docs[owner] for owner in np.unique(owners[at[1:][is_pair]])]


def _tokens(docs: Sequence[Doc]) -> tuple[NDArray, NDArray, NDArray]:
    """Each token's tag, its word, and its passage."""
    tags, words = np.concatenate([doc.to_array(["TAG", "LOWER"]) for doc in docs]).T
    return tags, words, np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])


def _is_in(ids: NDArray[np.uint64], strings: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(ids, np.array([get_string_id(each) for each in strings], np.uint64))
