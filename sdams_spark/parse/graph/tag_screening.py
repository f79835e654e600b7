"""After the tagger: corrects its tags, and picks the passages that are worth a parse."""

import re
from collections.abc import Iterable, Sequence, Set

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.tokens import Doc

from sdams_spark.parse.grammar import (
    ADDITIONS,
    ADJECTIVE_TAGS,
    CONTRASTS,
    DETERMINER_LIKE,
    LINKING_VERBS,
    NEGATORS,
    REACH,
    STAND_IN_TAGS,
    Rule,
)

_JOINS = ADDITIONS | CONTRASTS | {"or", ","}
_LISTED_NOUN = re.compile(
    rb"""(?: (?<=J,) | (?<=V) | (?<=VR) ) N (?= (?:,&?|&) R? J [^JNS] )  # is LIGHT and cheap
    | (?<=[VR,]J&) N (?=\.)  # is small and LIGHT.
    """,
    re.VERBOSE,
)


def mend_lists(docs: Sequence[Doc]) -> None:
    """Tags as an adjective each singular noun that stands in a list of them."""
    tags, words, owners = _tokens(docs)
    letters = {
        "V": _among(words, LINKING_VERBS),
        ",": _among(words, [","]),
        "&": _among(words, ADDITIONS),
        "J": _among(tags, ADJECTIVE_TAGS) & ~_among(words, DETERMINER_LIKE),
        "N": _among(tags, ["NN"]),
        "S": _among(tags, ["NNS", "NNP", "HYPH"]),
        "R": _among(tags, ["RB"]),
        ".": _among(tags, ["."]),
    }
    spelt = np.select(list(letters.values()), list(map(ord, letters)), ord("x")).astype(np.uint8)
    starts = np.searchsorted(owners, np.arange(len(docs)))
    # Two letters before each passage keep a match from reaching into its neighbours.
    text = np.insert(spelt, np.repeat(starts, 2), ord(" ")).tobytes() + b" "
    starts += 2 * np.arange(1, len(docs) + 1)
    for match in _LISTED_NOUN.finditer(text):
        owner = int(np.searchsorted(starts, match.start(), "right")) - 1
        docs[owner][int(match.start() - starts[owner])].tag_ = "JJ"


def worth_parsing(docs: Sequence[Doc], rules: Set[Rule]) -> list[Doc]:
    """The tagged passages in which two words that may describe are within reach of each other."""
    tags, words, owners = _tokens(docs)

    # An adverb or a participle stands in for an adjective almost only as part of a list.
    joins = np.flatnonzero(_among(words, _JOINS))
    is_listed = np.zeros(len(words), bool)
    for step in (-1, 1, 2):
        beside = (joins + step).clip(0, len(words) - 1)
        is_listed[beside[owners[beside] == owners[joins]]] = True
    describes = _among(tags, ADJECTIVE_TAGS) | (_among(tags, STAND_IN_TAGS) & is_listed)
    describes &= ~_among(words, DETERMINER_LIKE | NEGATORS | CONTRASTS)

    at = np.flatnonzero(describes | _among(words, ["-"]))
    is_pair = (np.diff(owners[at]) == 0) & (np.diff(at) <= REACH + 2)  # A compound is 3 tokens.
    if rules.isdisjoint({Rule.STACK, Rule.SUBJECT}):
        is_pair &= np.diff(np.cumsum(_among(words, _JOINS | {"as"}))[at]) > 0
    return [docs[owner] for owner in np.unique(owners[at[1:][is_pair]])]


def _tokens(docs: Sequence[Doc]) -> tuple[NDArray, NDArray, NDArray]:
    """Each token's tag, its word, and its passage."""
    tags, words = np.concatenate([doc.to_array(["TAG", "LOWER"]) for doc in docs]).T
    return tags, words, np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])


def _among(ids: NDArray[np.uint64], strings: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(ids, np.array([get_string_id(each) for each in strings], np.uint64))
