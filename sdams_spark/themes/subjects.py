"""Groups keywords into subjects, such as {leg room, legs, knees}. It is deterministic."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from sdams_spark.themes.clauses import ClauseSample
from sdams_spark.themes.tokens import NOT, Key

_SAME_QUALITY = 0.62
"""The cosine at which a group of the reviews' own words joins one of the language's qualities."""
_MAX_CANDIDATES, _CONTEXT, _NEUTRAL = 400, 0.3, 0.25
_SAME_SUBJECT, _RELATED, _ENOUGH = 0.45, 0.45, 0.55
"""Cosines: at which groups merge, a keyword counts for a subject, and it is enough by itself."""
_OWN_NAME, _PROPER_NAME = 0.06, 0.6
"""The shares of a word's uses after "this", and with a capital, that make it a name."""
_EVERYWHERE = 0.15
"""A word in this share of clauses needs only a third of `_OWN_NAME` to be the product's name."""


class Subjects:
    """Average linkage over the keywords that opinions use most.

    A keyword's position is its own vector plus the direction of the other keywords in its clauses.
    """

    def __init__(self, sample: ClauseSample, domain: str, is_opinion: NDArray[np.bool_]) -> None:
        self._sample, self._domain = sample, domain
        held = self.held
        uses = held.sum(axis=0)
        own = sample.vectors * sample.idf[:, None]
        means = held @ own / np.maximum(held @ sample.idf, 1e-6)[:, None]
        alone = held.T @ (1 / np.maximum(held @ sample.idf, 1e-6))
        contexts = normalize(held.T @ means - own * alone[:, None]) * (uses / (uses + 10))[:, None]
        positions = normalize(sample.vectors + _CONTEXT * contexts) * self.is_subject[:, None]

        counts = (is_opinion + _NEUTRAL * ~is_opinion) @ held
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        by_quality = defaultdict[str, list[int]](list)
        for at in common:
            by_quality[sample.stems.quality_of(sample.keys[at], sample.labels[at])].append(at)
        others = np.array(by_quality.pop("", [])[:_MAX_CANDIDATES], int)

        def centres(groups: Sequence[NDArray]) -> NDArray:
            sums = [counts[group] @ positions[group] for group in groups]
            return normalize(np.array(sums)) if groups else positions[:0]

        self.qualities = list(by_quality)
        """The language's qualities that the reviews speak of. They are the first subjects."""
        self.groups = list(map(np.array, by_quality.values()))
        """Each subject's keywords, the most used first."""
        of_qualities = centres(self.groups)
        for merged in average_linkage(positions[others], counts[others], _SAME_SUBJECT):
            group = others[merged]
            cosines = of_qualities @ centres([group])[0]
            nearest = cosines.argmax() if cosines.max(initial=0) > _SAME_QUALITY else None
            if nearest is not None and counts[group].sum() < counts[self.groups[nearest]].sum():
                self.groups[nearest] = np.r_[self.groups[nearest], group]
            else:
                self.groups.append(group)
        self.centres = centres(self.groups)
        self._cosines = positions @ self.centres.T

    @cached_property
    def weights(self) -> sparse.csc_array:
        """(keywords, subjects). A clause is on a subject if its weights add up to 1."""
        cosines = self._cosines.copy()
        for number, group in enumerate(self.groups):
            own, cosines[group] = cosines[group, number], 0
            cosines[group, number] = np.maximum(own, _ENOUGH)
        is_nearest = cosines >= cosines.max(axis=1, keepdims=True, initial=_RELATED)
        own = sparse.csc_array(np.round(cosines * is_nearest / _ENOUGH, 2))
        return (self._parts @ own).tocsc()

    @cached_property
    def held(self) -> sparse.csr_array:
        """(clauses, keywords) for subjects alone. A phrase takes the place of its words."""
        held = (self._sample.held @ self._parts > 0) * self.is_subject
        return sparse.csr_array(held, dtype=np.float32)

    @cached_property
    def _parts(self) -> sparse.csr_array:
        """(keywords, keywords): the identity, and -1 from a phrase to each of its words."""
        sample, size = self._sample, len(self._sample.keys)
        cells = [
            (at, sample.places[stem,])
            for at in np.flatnonzero(self.is_subject)
            for stem in set(sample.keys[at])
            if len(sample.keys[at]) > 1 and (stem,) in sample.places
        ]
        phrases, words = np.array(cells, int).reshape(-1, 2).T
        inner = sparse.csr_array((np.ones(len(cells)), (phrases, words)), (size, size))
        return sparse.csr_array(sparse.eye_array(size) - inner, dtype=np.float32)

    @cached_property
    def is_subject(self) -> NDArray[np.bool_]:
        """The keywords that are no everyday word, verdict or proper name."""
        sample, stems = self._sample, self._sample.stems
        empty = stems.listed("empty") | stems.listed("qualifiers") | {(NOT,)}
        empty |= {key for key, polarity in stems.seeds.items() if polarity == 1}
        names = _proper_names(sample) - set(stems.seeds)
        always = {*stems.listed("subjects"), *stems.qualities}

        def is_subject(key: Key) -> bool:
            words = [(stem,) for stem in key]
            is_empty = key in empty or not empty.isdisjoint(words[: 1 + (key[0] == NOT)][-1:])
            is_empty |= key[0] != NOT and words[-1] in empty - stems.listed("particles")
            return key in always or not (is_empty or names.intersection(words))

        has_vector = sample.vectors.any(axis=1)
        return np.array(
            [ok and is_subject(k) for k, ok in zip(sample.keys, has_vector, strict=True)], bool
        )

    def is_the_product(self, group: NDArray) -> bool:
        """Whether they name the thing reviewed: the domain, or as in "this app"."""
        sample, stems = self._sample, self._sample.stems
        head = sample.keys[group[0]]
        pointed = sample.share_beside(group, stems.listed("this"), stems.listed("this_after"))
        is_domain = stems.of_phrase(self._domain.replace("_", " ")) == head
        is_everywhere = sample.uses[group].sum() > _EVERYWHERE * len(sample)
        is_pointed_at = pointed > _OWN_NAME / (3 if is_everywhere else 1)
        return head not in stems.listed("subjects") and (is_domain or is_pointed_at)


def average_linkage(points: NDArray, sizes: NDArray, least: float) -> list[NDArray[np.intp]]:
    """Merges groups of unit vectors while their mean cosine is over `least`; the largest first.

    Unlike scipy's, it weighs each point by its size, so that rare words cannot sway the result.
    """
    cosines, sizes = points @ points.T, sizes.astype(float)
    np.fill_diagonal(cosines, -1)
    groups = {at: [at] for at in range(len(points))}
    while len(groups) > 1 and cosines.max() > least:
        a, b = sorted(map(int, np.unravel_index(cosines.argmax(), cosines.shape)))
        cosines[a] = cosines[:, a] = np.average(cosines[[a, b]], 0, sizes[[a, b]])
        cosines[b] = cosines[:, b] = cosines[a, a] = -1
        sizes[a] += sizes[b]
        groups[a] += groups.pop(b)
    return [np.sort(groups[at]) for at in sorted(groups, key=lambda at: -sizes[at])]


def _proper_names(sample: ClauseSample) -> set[Key]:
    """Words that mostly have a capital inside a clause: places, brands and handles."""
    if not sample.stems.language.capitals_mark_names:
        return set()
    prose = sample.texts.filter(pc.match_substring_regex(sample.texts, r" \p{Ll}"))  # No titles.
    after_the_first = pc.list_slice(pc.ascii_split_whitespace(prose), 1).flatten()
    pieces, counts = pc.value_counts(after_the_first).flatten()
    uses, capitals = Counter[Key](), Counter[Key]()
    for piece, count in zip(pieces.to_pylist(), counts.to_pylist(), strict=True):
        if word := re.search(r"\w+", piece):
            uses[key := sample.stems.of([word[0].lower()])] += count
            capitals[key] += count * (word[0].istitle() or piece[0] in "@#")
    return {key for key, count in uses.items() if capitals[key] > _PROPER_NAME * count}
