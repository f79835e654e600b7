"""The words and pairs of words in clauses, as numbers that are the same on every executor."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import Stemmer
from numpy.typing import NDArray

from sdams_spark.text.languages import load_language
from sdams_spark.text.terms import composition as role
from sdams_spark.text.terms.scanner import Scanner
from sdams_spark.text.terms.specs import PHRASES, FeatureSpec, feature_spec
from sdams_spark.text.terms.term import GLUE, Terms
from sdams_spark.themes.tokens import theme_spec

_PRIME = 1_000_000_007
"""Below 2**30. An id is the stems' bytes, as a number, modulo this."""

_MAX_WORDS = 1_000_000


@dataclass(frozen=True)
class Phrases:
    """Each array has an entry for each phrase of each clause."""

    clauses: NDArray[np.intp]
    ids: NDArray[np.int32]
    """One for "crashes" and "crashed", and one for "login" and "logged in"."""
    _terms: Terms
    _places: NDArray[np.intp]

    def spellings(self) -> list[str]:
        return [each.replace(GLUE, " ") for each in self._terms[self._places].spellings.to_pylist()]


def find_phrases(clauses: pa.Array, model: FeatureSpec) -> Phrases:
    """Any that the model's tokens allow, whether or not it has a weight for them.

    A grammatical word is no phrase, and starts one only if it negates: "not loading", "log in".
    """
    if len(scanner := _scanner(model.version, model.language)) > _MAX_WORDS:
        _scanner.cache_clear()
    parts = [(found, np.diff(ends)) for _, found, ends, _ in scanner.rows(clauses)]
    found, sizes = map(np.concatenate, zip(*parts, strict=True))
    keys = pa.array(found).dictionary_encode()
    terms = scanner.spelled(keys.dictionary.to_numpy())

    words, ends = terms.tokens.values.dictionary_encode(), terms.tokens.offsets.to_numpy()
    traits = _word_traits(model.version, model.language, words.dictionary.to_pylist())
    traits = traits[:, words.indices.to_numpy()]
    first, _, is_content, negates = traits[:, ends[:-1]]
    last, shift, ends_in_content, _ = traits[:, ends[1:] - 1]
    ids = np.where(terms.is_word, first, first * shift + last) % _PRIME
    is_kept = (is_content | negates & ends_in_content).astype(bool)

    places = keys.indices.to_numpy()
    kept = is_kept[places]
    places, rows = places[kept], np.repeat(np.arange(len(clauses)), sizes)[kept]
    return Phrases(rows, ids.astype(np.int32)[places], terms, places)


@cache
def _scanner(version: int, code: str) -> Scanner:
    """Remembered, since most of the work is in splitting the pieces that it has not met."""
    return Scanner(theme_spec(version, code))


def _word_traits(version: int, code: str, words: list[str]) -> NDArray[np.int64]:
    """(4, words): its id, what shifts an id past it, whether it has content, and if it negates."""
    roles, name = feature_spec(PHRASES, version, code).grammar.roles, _stemmer_name(code)
    stems = Stemmer.Stemmer(name).stemWords(words) if name else words
    traits = [
        (
            int.from_bytes(stem.encode()) % _PRIME,
            pow(256, len(stem.encode()), _PRIME),
            word not in roles and any(map(str.isalnum, word)),
            bool(roles.get(word, 0) & role.NEGATES),
        )
        for word, stem in zip(words, stems, strict=True)
    ]
    return np.array(traits, np.int64).reshape(-1, 4).T


@cache
def _stemmer_name(code: str) -> str | None:
    name = load_language(code).name.lower()
    return name if name in Stemmer.algorithms() else None
