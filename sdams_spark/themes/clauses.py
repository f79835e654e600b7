"""A sample's clauses as rows over keywords, and a vector for each keyword.

A keyword is a word or a pair of words, with all the written forms that share its stems.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sdams_spark.model.clause_sides import judge_clauses
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.privacy.masking import is_personal
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import Vocabulary, count_terms
from sdams_spark.themes.encoder import Encoder
from sdams_spark.themes.matcher import ThemeMatcher
from sdams_spark.themes.model import Theme, ThemeList
from sdams_spark.themes.tokens import NOT, Key, stems_of

_MAX_TERMS, _MAX_VECTORS = 40_000, 4000
_FEW_CLAUSES = 3000
"""From this many clauses on, a pair of words must occur twice to be a keyword; below, once."""
_COLLOCATION = 0.45
"""The normalised pointwise mutual information at which two words are a fixed phrase."""
_OWN_DIMENSIONS = 100


class ClauseSample:
    """Arrays have an entry for each clause or for each keyword, the commonest first."""

    def __init__(self, reviews: pa.Array, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self.reviews, self.lexicon, self.encoder = reviews, lexicon, encoder
        language = lexicon.spec.language
        self.stems = stems_of(current_spec(language).version, language)
        self.clauses = split_clauses(reviews, language)
        log_odds = lexicon.model.slope * lexicon.scores(reviews)
        self.sides = judge_clauses(self.clauses, lexicon, log_odds)
        self.rows, self.texts = self.clauses.rows, self.clauses.texts

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def forms(self) -> dict[Key, list[str]]:
        """Each keyword's terms, the commonest first."""
        terms, counts = count_terms(self.stems.spec, [self.texts], limit=_MAX_TERMS)
        self._term_uses = dict(zip(terms.spellings.to_pylist(), counts.tolist(), strict=True))
        forms, uses = defaultdict[Key, list[str]](list), Counter[Key]()
        for term, count in self._term_uses.items():
            forms[key := self.stems.of(term.split(" "))].append(term)
            uses[key] += count
        least = 1 if len(self) < _FEW_CLAUSES else 2
        keys = [key for key, n in uses.most_common() if len(key) == 1 or n >= least]
        words = [key for key in keys if len(key) == 1]
        personal = is_personal([forms[key][0] for key in words], self.stems.language.code)
        names = {key[0] for key, is_name in zip(words, personal, strict=True) if is_name}
        return {key: forms[key] for key in keys if names.isdisjoint(key)}

    @cached_property
    def keys(self) -> list[Key]:
        return list(self.forms)

    @cached_property
    def places(self) -> dict[Key, int]:
        return {key: at for at, key in enumerate(self.forms)}

    @cached_property
    def labels(self) -> list[str]:
        return [self.stems.written(forms[0].split(" ")) for forms in self.forms.values()]

    @cached_property
    def held(self) -> sparse.csr_array:
        """(clauses, keywords): 1 or 0."""
        return self.keywords_of(self.texts)

    @cached_property
    def uses(self) -> NDArray[np.float32]:
        return self.held.sum(axis=0)

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        return np.log((len(self) + 2) / (self.uses + 1)).astype(np.float32)

    @cached_property
    def is_content(self) -> NDArray[np.bool_]:
        """Content words, and fixed phrases such as "leg room", "log in" and "not work"."""
        stems = self.stems
        particles, always = stems.listed("particles"), stems.listed("subjects")

        def is_content(key: Key, uses: float) -> bool:
            content = [stems.is_content(token) for token in self.forms[key][0].split(" ")]
            if len(key) == 1:
                return content[0] and key != (NOT,)
            if key in stems.qualities or key in always:
                return True
            if uses < 3 + len(self) / 10_000:
                return False
            first, second = (self.uses[self.places.get((stem,), 0)] for stem in key)
            npmi = np.log(uses * len(self) / (first * second)) / np.log((len(self) + 1) / uses)
            is_fixed = all(content) and npmi >= _COLLOCATION
            has_particle = content[0] and key[1:] in particles and uses > first / 3
            return is_fixed or has_particle

        return np.array(list(map(is_content, self.keys, self.uses)), bool)

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """(keywords, dimensions), centred and of unit length; zero for grammar and rare words."""
        known = np.flatnonzero(self.is_content)[:_MAX_VECTORS]
        if len(known) < 2:
            return np.zeros((len(self.keys), 1), np.float32)
        if self.encoder:
            found = self.encoder([self.labels[at] for at in known])
        else:
            found = _ppmi_vectors(self.held[:, known], self.in_reviews(self.held[:, known]))
        self._mean_word = np.average(found, 0, np.sqrt(self.uses[known]) + 1).astype(np.float32)
        vectors = np.zeros((len(self.keys), found.shape[1]), np.float32)
        vectors[known] = normalize(found - self._mean_word)
        return vectors

    def share_beside(
        self, keywords: Iterable[int], before: Set[Key], after: Set[Key] = frozenset()
    ) -> float:
        """The share of the keywords' uses that follow one of `before` or precede one of `after`."""
        keys = [self.keys[at] for at in keywords if len(self.keys[at]) == 1]
        pairs = {(*word, *key) for word in before for key in keys}
        pairs |= {(*key, *word) for word in after for key in keys}
        beside, uses = (
            sum(self.uses[self.places[key]] for key in some if key in self.places)
            for some in (pairs, keys)
        )
        return beside / (uses + 2)

    @property
    def has_only_keywords(self) -> bool:
        """Whether the clauses are a word or two, as answers to "What should we improve?" are."""
        return self.held[:, [len(key) == 1 for key in self.keys]].sum() < 3 * len(self)

    def plural(self, keyword: int) -> str:
        """Its label, with an s if the reviews often write one."""
        label = self.labels[keyword]
        return label + "s" * bool(self._term_uses.get(f"{label}s", 0) > self.uses[keyword] / 8)

    def base_form(self, keyword: int) -> str:
        return self.stems.written(min(self.forms[self.keys[keyword]][:3], key=len).split(" "))

    def holding(self, spellings: Sequence[str]) -> NDArray[np.bool_]:
        """For each clause, whether it has any of these phrases."""
        theme = Theme(name="", phrases=list(spellings), threshold=1)
        return self.matched([theme])[:, 0]

    def matched(self, themes: Sequence[Theme], **rest: Any) -> NDArray[np.bool_]:
        """(clauses, themes), as executors would match a list of these."""
        spec = self.stems.spec
        listed = ThemeList(
            language=spec.language, version=spec.version, themes=list(themes), **rest
        )
        found = ThemeMatcher(listed).match(self.texts, self.rows, self.sides, self.reviews)
        holds = np.zeros((len(self), len(themes) + 1), bool)
        holds[found.clauses, found.themes] = True
        return holds[:, :-1]

    def keywords_of(self, texts: pa.Array) -> sparse.csr_array:
        """(texts, keywords): 1 or 0."""
        vocabulary, to_keywords = self._vocabulary
        return sparse.csr_array(vocabulary.encode(texts).terms @ to_keywords > 0, dtype=np.float32)

    def mean_vectors(self, held: sparse.csr_array) -> NDArray[np.float32]:
        """For rows over the keywords, the tf-idf mean of their vectors, at unit length."""
        return normalize(held @ (self.vectors * self.idf[:, None]))

    def phrase_vectors(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """For a few words each, vectors that compare with the keywords'."""
        means = self.mean_vectors(self.keywords_of(pa.array(phrases, pa.string())))
        if self.encoder and self.vectors.any():
            return normalize(self.encoder(phrases) - self._mean_word)
        return means

    def in_reviews(self, values: sparse.csr_array | NDArray) -> sparse.csr_array:
        """From a row for each clause to a row for each review, with 1 where any clause has any."""
        cells = (np.ones(len(self), np.float32), (self.rows, np.arange(len(self))))
        owners = sparse.csr_array(cells, (len(self.reviews), len(self)))
        return sparse.csr_array(owners @ values > 0, dtype=np.float32)

    def by_term(self, weights: NDArray) -> dict[str, float]:
        """A weight for each keyword as one for each of its forms, the highest first."""
        kept = weights.nonzero()[0]
        kept = kept[np.argsort(-weights[kept], kind="stable")]
        return {t: round(float(weights[at]), 2) for at in kept for t in self.forms[self.keys[at]]}

    @cached_property
    def _vocabulary(self) -> tuple[Vocabulary, sparse.csr_array]:
        terms = [term for forms in self.forms.values() for term in forms]
        columns = np.repeat(np.arange(len(self.keys)), [len(f) for f in self.forms.values()])
        cells = (np.ones(len(terms), np.float32), (np.arange(len(terms)), columns))
        vocabulary = Vocabulary(self.stems.spec, Terms.all_of_kind(pa.array(terms, pa.string())))
        return vocabulary, sparse.csr_array(cells, (len(terms), len(self.keys)))


def _ppmi_vectors(*contexts: sparse.csr_array) -> NDArray[np.float32]:
    """Word vectors from co-occurrence: positive PMI, reduced by an SVD (Levy and Goldberg 2014).

    Each matrix has a row for each context. A long one has many pairs, so each counts less.
    """
    held = sparse.vstack(contexts, "csr")
    pairs = (held.T @ normalize(held, "l1")).toarray()
    np.fill_diagonal(pairs, 0)
    totals = pairs.sum(axis=1)
    expected = np.outer(totals, totals / max(totals.sum(), 1))
    pmi = np.maximum(np.log((pairs + 0.2) / (expected + 0.2)), 0)
    # As its own context, a word comes near those that it is said with, and not only its synonyms.
    np.fill_diagonal(pmi, np.maximum(pmi.max(axis=1), 1))
    trust = held.sum(axis=0) ** 0.25
    weighted = normalize(pmi * trust) * trust[:, None]
    U, S, _ = randomized_svd(weighted, min(_OWN_DIMENSIONS, len(pmi)), random_state=0)
    return normalize(U * S).astype(np.float32)
