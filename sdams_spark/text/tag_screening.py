"""Picks out, between the tagger and the parser, the passages that can still hold a relation.

Tags rule out two passages in five, and the parser costs far more than the tagger.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.tokens import Doc

from sdams_spark.text.adjectives import ADJECTIVE_TAGS, STAND_IN_TAGS
from sdams_spark.text.grammar import ADDITIONS, CONTRASTS, DETERMINER_LIKE, NEGATORS, REACH


def worth_parsing(docs: Sequence[Doc]) -> list[Doc]:
    """The tagged passages in which two words that may describe are within reach of each other."""
    tags, words = np.concatenate([doc.to_array(["TAG", "LOWER"]) for doc in docs]).T
    owners = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])

    # An adverb or a participle stands in for an adjective almost only as part of a list.
    joins = np.flatnonzero(_among(words, ADDITIONS | CONTRASTS | {"or", ","}))
    is_listed = np.zeros(len(words), bool)
    for step in (-1, 1, 2):
        beside = (joins + step).clip(0, len(words) - 1)
        is_listed[beside[owners[beside] == owners[joins]]] = True
    describes = _among(tags, ADJECTIVE_TAGS) | (_among(tags, STAND_IN_TAGS) & is_listed)
    describes &= ~_among(words, DETERMINER_LIKE | NEGATORS | CONTRASTS)

    at = np.flatnonzero(describes | _among(words, ["-"]))
    is_pair = (np.diff(owners[at]) == 0) & (np.diff(at) <= REACH + 2)  # A compound is 3 tokens.
    return [docs[owner] for owner in np.unique(owners[at[1:][is_pair]])]


def _among(ids: NDArray[np.uint64], strings: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(ids, np.array([get_string_id(each) for each in strings], np.uint64))
