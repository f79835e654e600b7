"""Which keywords name a subject. Everyday words, verdicts and the product's own names do not."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.learn.themes.keywords import NOT, Key, by_review
from sdams_spark.learn.themes.sample import ClauseSample

_POINTED_SHARE, _MIN_POINTED = 0.07, 3
_COMMONEST, _POINTED_SHARE_IF_COMMONEST = 3, 0.025
_UBIQUITOUS = 0.75
_PROSE_KEYWORDS, _PSEUDO_KEYWORDS, _FOREIGN = 5, 20, 0.42
_NAME_SHARE, _CASED_CLAUSES = 0.6, 30_000


@dataclass(frozen=True)
class Roles:
    """Each array has an entry for each keyword."""

    is_empty: NDArray[np.bool_]
    """An everyday word or a general verdict, plain or negated; or a word of another language."""
    is_verdict: NDArray[np.bool_]
    is_qualifier: NDArray[np.bool_]
    """Empty alone, but it makes a subject specific: "small", "no"."""
    is_own: NDArray[np.bool_]
    is_proper: NDArray[np.bool_]
    is_always: NDArray[np.bool_]
    """Its language says that it names a subject."""
    after_article: NDArray[np.float64]
    """The share of its uses. It is high for a noun."""

    @classmethod
    def of(cls, sample: ClauseSample, domain: str) -> "Roles":
        stems, keys = sample.usage.stems, sample.keywords.keys

        def among(listed: Set[Key]) -> NDArray[np.bool_]:
            return np.array(
                [key in listed or (key[0] == NOT and key[1:] in listed) for key in keys]
            )

        strong = {key for key, value in stems.seeds.items() if abs(value) == 1}
        praise = {key for key in strong if stems.seeds[key] > 0}
        is_always = np.array([key in stems.subjects for key in keys], bool)
        is_passing = np.array([key in sample.keywords.passing for key in keys], bool)
        is_plainly_empty = among(stems.empty | praise) & ~is_always
        is_empty = is_plainly_empty | is_passing
        is_empty |= _are_foreign(sample, is_empty) & ~is_always
        is_qualifier = among(stems.qualifiers | (praise - stems.empty)) | (
            is_passing & ~is_plainly_empty
        )
        return cls(
            is_empty,
            is_verdict=is_empty & among(strong & stems.empty),
            is_qualifier=is_empty & is_qualifier,
            is_own=_are_own_names(sample, domain, is_empty) & ~is_always,
            is_proper=_are_proper_names(sample),
            is_always=is_always,
            after_article=sample.usage.beside(keys, stems.articles) / (sample.uses + 1),
        )

    @property
    def is_subject(self) -> NDArray[np.bool_]:
        return ~self.is_empty & ~self.is_own & ~self.is_proper

    @property
    def general(self) -> list[NDArray[np.bool_]]:
        """The kinds of word that mark a clause as being about the product as a whole."""
        return [self.is_own, self.is_proper, self.is_verdict]


def _are_foreign(sample: ClauseSample, is_everyday: NDArray) -> NDArray[np.bool_]:
    """Words whose clauses have far fewer of this language's everyday words than is usual."""
    prose = sample.held[sample.held.sum(axis=1) >= _PROSE_KEYWORDS]
    everyday, sizes = prose @ is_everyday.astype(np.float32), prose.sum(axis=1)
    usual = everyday.sum() / max(sizes.sum(), 1)
    company = (sizes - 1) @ prose + _PSEUDO_KEYWORDS
    return everyday @ prose + _PSEUDO_KEYWORDS * usual < _FOREIGN * usual * company


def _are_own_names(sample: ClauseSample, domain: str, is_empty: NDArray) -> NDArray[np.bool_]:
    """Words for the product itself: "this app", the domain's name, and one that is everywhere."""
    keys, stems = sample.keywords.keys, sample.usage.stems
    shares = by_review(sample.held, sample.rows).sum(axis=0) / sample.reviews * ~is_empty
    least = np.full(len(keys), _POINTED_SHARE)
    least[np.argsort(-shares)[:_COMMONEST]] = _POINTED_SHARE_IF_COMMONEST
    pointed = sample.usage.beside(keys, stems.this, stems.this_after)
    is_own = (pointed >= np.maximum(least * sample.uses, _MIN_POINTED)) | (shares > _UBIQUITOUS)
    named = stems.of_phrase(domain.replace("_", " "))
    is_own |= np.array([key == named for key in keys], bool)
    names = {key for key, is_name in zip(keys, is_own & ~is_empty, strict=True) if is_name}
    return np.array([key in names or key[1:] in names for key in keys], bool) & ~is_empty


def _are_proper_names(sample: ClauseSample) -> NDArray[np.bool_]:
    """Words that mostly have a capital inside a clause: places, brands and abbreviations."""
    stems, uses = sample.usage.stems, Counter[tuple[str, bool]]()
    if stems.language.capitals_mark_names:
        texts = sample.texts[:_CASED_CLAUSES]
        texts = texts.filter(pc.match_substring_regex(texts, r" \p{Ll}"))  # Not titles or shouting.
        inside = pc.list_slice(pc.ascii_split_whitespace(texts), 1).flatten()
        for piece, count in zip(*map(list, pc.value_counts(inside).flatten()), strict=True):
            if word := re.search(r"\w+", piece.as_py()):
                uses[stems.of([word[0].lower()])[0], word[0][0].isupper()] += count.as_py()

    names = {
        stem
        for stem, _ in list(uses)
        if uses[stem, True] > _NAME_SHARE * (uses[stem, True] + uses[stem, False])
    }
    seeds = {key[0] for key in stems.seeds if len(key) == 1}
    keys = sample.keywords.keys
    return np.array([not names.isdisjoint(key) and seeds.isdisjoint(key) for key in keys], bool)
