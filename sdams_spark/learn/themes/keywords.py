"""Keywords: a word or a fixed phrase that could name a subject, in all of its written forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass
from functools import cache, cached_property
from math import log

import numpy as np
import pyarrow as pa
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.model.themes import theme_spec
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms import composition as role
from sdams_spark.text.terms.specs import PHRASES, feature_spec
from sdams_spark.text.terms.term import GLUE, Terms
from sdams_spark.text.terms.vocabulary import Vocabulary, count_terms

Key = tuple[str, ...]
"""The stems of a keyword's tokens. Every negation has the stem `NOT`."""
NOT = "\u00ac"
_SYLLABLE = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
"""One kana or Korean syllable is no word."""
_MAX_TERMS, _MAX_KEYWORDS = 120_000, 2500
_PHRASE_SHARE, _PHRASE_PMI, _PARTICLE_SHARE, _NEGATED_SHARE = 0.2, 2.5, 0.3, 0.35


class Stems:
    """What one language's tokens come to."""

    def __init__(self, version: int, code: str) -> None:
        self.spec, self.language = theme_spec(version, code), load_language(code)
        is_known = self.language.name.lower() in Stemmer.algorithms()
        self._stem = Stemmer.Stemmer(self.language.name.lower()).stemWord if is_known else str
        roles = feature_spec(PHRASES, version, code).grammar.roles
        negating = (role.NEGATES, role.OPERATOR)
        self._negations = {
            word for word, of in roles.items() if all(of & each for each in negating)
        }
        self._grammatical = set(roles)
        self.seeds = {self.of_phrase(word): value for word, value in self.language.seeds.items()}
        self.empty, self.qualifiers, self.subjects = map(
            self._keys, ("empty", "qualifiers", "subjects")
        )
        self.particles, self.this, self.this_after = map(
            self._keys, ("particles", "this", "this_after")
        )
        self.articles = self._keys("articles")
        self.has_spaces = self.language.spaced or code == "ko"  # Its tokens are syllables.
        self.empty |= self.qualifiers

    def of(self, tokens: Iterable[str]) -> Key:
        return tuple(NOT if each in self._negations else self._stem(each) for each in tokens)

    def of_phrase(self, phrase: str) -> Key:
        return self.of(self.spec.tokens(phrase))

    def is_content(self, token: str) -> bool:
        """Whether it is a word, and more than grammar."""
        is_word = any(map(str.isalpha, token)) and token[0] not in ":;" and token[0].isalnum()
        is_word &= not token[0].isdigit() and (len(token) > 1 or not token.isascii())
        return is_word and token not in self._grammatical

    def _keys(self, list_name: str) -> set[Key]:
        return set(map(self.of_phrase, self.language.themes.get(list_name, ())))


stems_of = cache(Stems)


@dataclass(frozen=True)
class Keywords:
    """The commonest first. Executors can count with them."""

    version: int
    language: str
    keys: list[Key]
    forms: list[list[str]]
    """Each keyword's terms, the commonest first."""
    passing: frozenset[Key]
    """Negations that are a small part of a word's uses. "No towels" is about towels."""

    def __len__(self) -> int:
        return len(self.keys)

    def __reduce__(self) -> tuple:
        return Keywords, (self.version, self.language, self.keys, self.forms, self.passing)

    @cached_property
    def places(self) -> dict[Key, int]:
        return {key: at for at, key in enumerate(self.keys)}

    @cached_property
    def terms(self) -> list[str]:
        return [term for forms in self.forms for term in forms]

    @cached_property
    def twins(self) -> list[list[int]]:
        """The pairs that differ only in a space or a hyphen: "leg room" and "legroom"."""
        by_letters = defaultdict(list)
        for at in range(len(self)):
            by_letters[re.sub("[ -]", "", self.label(at))].append(at)
        return [places for places in by_letters.values() if len(places) > 1]

    def label(self, at: int) -> str:
        space = " " if load_language(self.language).spaced else ""
        return self.forms[at][0].replace(" ", space).replace(GLUE, " ")

    @cached_property
    def from_terms(self) -> sparse.csr_array:
        """(terms, keywords). A phrase takes its words' place: "leg room" is no "room"."""
        cells, term = [], 0
        for at, (key, forms) in enumerate(zip(self.keys, self.forms, strict=True)):
            parts = {self.places.get((stem,)) for stem in key if key not in self.passing} - {
                at,
                None,
            }
            for row in range(term, term := term + len(forms)):
                cells += [(row, at, 1), *((row, part, -1) for part in parts)]
        rows, columns, values = np.array(cells, np.int32).reshape(-1, 3).T
        return sparse.csr_array((values, (rows, columns)), (term, len(self)), np.float32)

    def held_by(self, clauses: pa.Array) -> sparse.csr_array:
        """(clauses, keywords): 1 or 0."""
        return sparse.csr_array(
            self._vocabulary.encode(clauses).terms @ self.from_terms > 0, dtype=np.float32
        )

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        terms = Terms.all_of_kind(pa.array(self.terms, pa.string()))
        return Vocabulary(theme_spec(self.version, self.language), terms)


class Usage:
    """How often a sample of clauses has each word and each pair of neighbours, by their stems."""

    def __init__(self, clauses: pa.Array, version: int, language: str) -> None:
        self._version, self.stems = version, stems_of(version, language)
        terms, counts = count_terms(self.stems.spec, [clauses], limit=_MAX_TERMS)
        self.counts = Counter[Key]()
        self._forms: dict[Key, list[str]] = defaultdict(list)
        for term, count in zip(terms.spellings.to_pylist(), counts.tolist(), strict=True):
            key = self.stems.of(term.split(" "))
            self.counts[key] += count
            self._forms[key].append(term)
        self._words = int(counts[terms.is_word].sum())

    def keywords(self, least: int, wanted: Collection[Key]) -> Keywords:
        """Those that occur `least` times, and any of the `wanted` that occur at all."""
        common = (key for key, count in self.counts.most_common() if count >= least)
        keys = [key for key in common if self._is_keyword(key, least)][:_MAX_KEYWORDS]
        keys += sorted((set(wanted) & self.counts.keys()) - set(keys))
        forms = [self._forms[key] for key in keys]
        negated = (
            key for key in keys if key[0] == NOT and key not in {*wanted, *self.stems.subjects}
        )
        passing = (k for k in negated if self.counts[k] < _NEGATED_SHARE * self.counts[k[1:]])
        return Keywords(self._version, self.stems.language.code, keys, forms, frozenset(passing))

    def beside(
        self, keys: Iterable[Key], before: Set[Key], after: Set[Key] = frozenset()
    ) -> NDArray:
        """How often each key comes after one of the words `before`, or before one `after`."""
        reach = 2 if self.stems.language.spaced else 1  # Only pairs of tokens are counted.
        firsts, lasts = {each[-1] for each in before}, {each[0] for each in after}
        return np.array(
            [
                sum(self.counts[first, *key[:reach]] for first in firsts)
                + sum(self.counts[*key, last] for last in lasts)
                for key in keys
            ]
        )

    def _is_keyword(self, key: Key, least: int) -> bool:
        stems, count = self.stems, self.counts[key]
        is_content = [stems.is_content(token) for token in self._forms[key][0].split(" ")]
        if len(key) == 1:
            return is_content[0] and not _SYLLABLE.fullmatch(key[0])
        first, second = (max(self.counts[(stem,)], count) for stem in key)
        if count < 2 * least or key in stems.subjects:
            return key in stems.subjects
        if key[0] == NOT:
            return is_content[1]
        if key[1:] in stems.particles:
            return is_content[0] and count >= _PARTICLE_SHARE * first
        is_empty = stems.language.spaced and (key[:1] in stems.empty or key[1:] in stems.empty)
        is_fixed = count >= _PHRASE_SHARE * min(first, second)
        is_fixed &= log(count * self._words / (first * second)) >= _PHRASE_PMI
        return all(is_content) and is_fixed and not is_empty


def count_pairs(held: sparse.csr_array, rows: NDArray) -> NDArray[np.int64]:
    """(keywords, keywords): how often two share a clause or a review, in hundredths of a clause.

    A long clause or review has many pairs, so each counts less. These counts add up.
    """
    reviews = by_review(held, rows)
    clause_weights = np.ceil(100 / np.sqrt(np.maximum(held.sum(axis=1) - 1, 1)))
    review_weights = np.ceil(200 / np.maximum(reviews.sum(axis=1) - 1, 2))
    both = sparse.vstack([held, reviews], "csr", np.int64)
    weights = sparse.diags_array(np.r_[clause_weights, review_weights], dtype=float).astype(
        np.int64
    )
    return (both.T @ (weights @ both)).toarray()


def by_review(held: sparse.csr_array, rows: NDArray) -> sparse.csr_array:
    """From a row for each clause to a row for each review: 1 or 0."""
    shape = (rows.max(initial=0) + 1, len(rows))
    owners = sparse.csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))), shape)
    return sparse.csr_array(owners @ held > 0, dtype=np.float32)
