"""What a theme is called, and the commonest specific things that are said under it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sdams_spark.learn.themes.keywords import NOT
from sdams_spark.learn.themes.phrases import Phrase, usual_phrase
from sdams_spark.learn.themes.sample import ClauseSample
from sdams_spark.learn.themes.subjects import Roles
from sdams_spark.model.themes import OR, Detail

_READ_CLAUSES = 50
_NAME_SHARE, _NAME_WORDS, _MOSTLY = 0.13, 6, 0.7
_NAME_LENGTH, _AFTER_ARTICLE = 3, 0.2
_UNCOVERED, _SECOND_SHARE = 0.45, 0.12
_DETAILS = {-1: 6, 1: 4}
_MIN_CLAUSES, _MIN_SHARE, _COMMONEST, _TRIES = 3, 0.006, 80, 24
_CLOSE, _STRONG_TONE = 0.35, 2.5
_EXAMPLE_CHARS = (25, 140)


@dataclass(frozen=True)
class Describer:
    sample: ClauseSample
    roles: Roles

    def name(self, clauses: NDArray, is_own: NDArray[np.bool_]) -> str:
        """From a theme's clauses and keywords: one phrase, or two if most complaints lack it."""
        sample, (first, head) = self.sample, self._chief_phrase(clauses, is_own)
        complaints = clauses[sample.sides.sides[clauses] < 0]
        left = np.setdiff1d(complaints, sample.holding(head))
        counts = sample.held[left].sum(axis=0) * (is_own & self.roles.is_subject)
        said = set(sample.usage.stems.of_phrase(first))
        for twins in sample.keywords.twins:
            counts[twins] *= said.isdisjoint(
                set().union(*(sample.keywords.keys[at] for at in twins))
            )
        counts *= [said.isdisjoint(key) for key in sample.keywords.keys]
        other = int(np.argmax(counts * counts / (sample.uses + 1) * (1 + (sample.tones < -1))))
        if len(left) <= _UNCOVERED * len(complaints) or counts[other] < max(
            _MIN_CLAUSES, _SECOND_SHARE * len(complaints)
        ):
            return first
        second = self._phrase([other], np.intersect1d(left, sample.holding(other)))
        return first + OR + second.written if second else first

    def _chief_phrase(self, clauses: NDArray, is_own: NDArray[np.bool_]) -> tuple[str, int]:
        """The chief keyword, alone or in a usual phrase with another, and its place."""
        sample, sides = self.sample, self.sample.sides.sides[clauses]
        is_a_problem = np.sum(sides < 0) > _MOSTLY * np.sum(sides != 0)
        clauses = clauses[sides < 0] if is_a_problem else clauses
        counts = sample.held[clauses].sum(axis=0)
        # A name must hold for the praise too, unless there is little.
        is_even = (sample.polarities == 0) & (sample.tones < _STRONG_TONE)
        may_name = self.roles.is_subject & (is_even | (is_a_problem & (sample.tones < 0)))
        is_a_thing = np.minimum(self.roles.after_article / _AFTER_ARTICLE, 1)
        fitness = 0.5 + np.maximum(is_a_thing, sample.polarities < 0)
        worth = counts * counts / (sample.uses + 1) * fitness * (may_name + 1e-6) * (1 + is_own)
        head, *others = np.argsort(-worth, kind="stable")[:_NAME_WORDS].tolist()
        clauses = np.intersect1d(clauses, sample.holding(head))
        best, most = self._phrase([head], clauses), _NAME_SHARE * len(clauses)
        others += np.flatnonzero(self.roles.is_qualifier & (counts > most) & is_a_problem).tolist()
        for other in (at for at in others if may_name[at] or self.roles.is_qualifier[at]):
            both = np.intersect1d(clauses, sample.holding(other))
            phrase = self._phrase([head, other], both) if len(both) > max(most, 3) else None
            is_short = phrase and len(phrase.written.split()) <= _NAME_LENGTH
            if phrase and is_short and phrase.exact_share * len(both) > most:
                best, most = phrase, phrase.exact_share * len(both)
        return (best.written if best else sample.keywords.label(head)), head

    def details(self, clauses: NDArray, is_own: NDArray[np.bool_], name: str) -> list[Detail]:
        """From a theme's clauses and keywords. A clause counts for the first detail that it has."""
        sample, details = self.sample, list[Detail]()
        for side, most in _DETAILS.items():
            left = clauses[sample.sides.sides[clauses] == side]
            least, names = max(_MIN_CLAUSES, _MIN_SHARE * len(left)), {name.lower()}
            for chosen in self._candidates(clauses, side, is_own):
                own = left[sample.held[left][:, chosen].sum(axis=1) == len(chosen)]
                phrase = self._phrase(chosen, own) if len(own) >= least else None
                if phrase and phrase.share >= _CLOSE and phrase.written.lower() not in names:
                    names.add(phrase.written.lower())
                    terms = [sample.keywords.forms[at] for at in chosen]
                    details.append(Detail(name=phrase.written, side=side, terms=terms))
                    left = np.setdiff1d(left, own)
                if len(names) > most:
                    break
        return details

    def example(self, clauses: NDArray, strengths: NDArray) -> str:
        """A clause that is plainly on the theme: a complaint, if there is one."""
        for at in np.argsort(strengths * self.sample.sides.scores[clauses].clip(-3, 0))[:20]:
            text = self.sample.texts[clauses[at]].as_py()
            if _EXAMPLE_CHARS[0] <= len(text) <= _EXAMPLE_CHARS[1]:
                return text
        return ""

    def _candidates(self, clauses: NDArray, side: int, is_own: NDArray) -> Iterator[list[int]]:
        """Pairs of keywords, and single ones that say enough alone, the most telling first.

        One tells if it is common on this side, rare on the other, and says how things are.
        """
        sample, roles = self.sample, self.roles
        here, opposed = (
            sample.held[clauses[sample.sides.sides[clauses] == s]] for s in (side, -side)
        )
        may_tell = ~roles.is_empty | roles.is_qualifier
        common = np.argsort(-here.sum(axis=0) * may_tell, kind="stable")[:_COMMONEST]
        common = common[may_tell[common]]
        counts, against = ((m[:, common].T @ m[:, common]).toarray() for m in (here, opposed))
        keys = [sample.keywords.keys[at] for at in common]
        is_phrase = np.array([len(key) > 1 for key in keys], bool)
        is_negated = np.array([key[0] == NOT for key in keys], bool)
        judges = (side * sample.polarities[common] > 0) | (is_negated & (side < 0))
        leans = judges | roles.is_qualifier[common] | (side * sample.tones[common] > _STRONG_TONE)
        is_subject = is_own[common] & ~roles.is_empty[common]
        says = np.where(leans[:, None] | leans, 1.0, 0.25) * (is_subject[:, None] | is_subject)
        alone = np.select([is_negated, judges, is_phrase], [0.8, 0.4, 0.2])
        np.fill_diagonal(says, alone * (roles.is_subject[common] | is_negated))
        usual = (here.shape[0] + 1) / (here.shape[0] + opposed.shape[0] + 2)
        sidedness = np.minimum(counts / (counts + against + 1) / usual, 1.5)
        worth = np.triu(counts * sidedness**2 * says * (counts >= _MIN_CLAUSES))
        for at in np.argsort(-worth, axis=None, kind="stable")[:_TRIES]:
            if worth.flat[at]:
                yield sorted({int(common[each]) for each in divmod(at, len(common))})

    def _phrase(self, chosen: list[int], clauses: NDArray) -> Phrase | None:
        sample = self.sample
        texts = sample.texts.take(clauses[:_READ_CLAUSES]).to_pylist()
        return usual_phrase(texts, [sample.keywords.keys[at] for at in chosen], sample.usage.stems)
