"""Finds themes with nothing given: each subject's problem, merit and wish, named and grouped.

A subject that is only mentioned, as "minutes" and "Leeds" are, makes no theme.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.themes.clauses import ClauseSample
from sdams_spark.themes.model import Kind, Theme
from sdams_spark.themes.subjects import Subjects, average_linkage

MAX_THEMES, _TOP_PROBLEMS, _WORDS_LISTED = 40, 10, 8
_FEWEST_REVIEWS, _LEAST_SHARE = 3, 0.002
_PRECEDENCE: dict[Kind, float] = {"problem": 1, "merit": 0.7, "wish": 2}
_NEUTRAL = 0.25
_SAME_HEADING = 0.35
"""The cosine at which two subjects share a heading."""
_AT_TIMES, _OFTEN, _MOSTLY = 0.03, 0.1, 0.5
"""Shares of a subject's uses or clauses."""


def find_themes(sample: ClauseSample, domain: str) -> tuple[list[Theme], Theme]:
    """The themes, the largest first; and the words for any subject at all."""
    if not len(sample) or not sample.keys:
        return [], Theme(name="")
    found = _Discovery(sample, domain)
    return found.themes(), Theme(name="", weights=sample.by_term(found.any_subject))


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


class _Discovery:
    def __init__(self, sample: ClauseSample, domain: str) -> None:
        self._sample, self._names = sample, sample.stems.language.names
        is_wish, sides = sample.holding(sample.stems.wishing), sample.sides.sides
        self._of_kind: dict[Kind, NDArray] = {
            "problem": (sides < 0) & ~is_wish,
            "merit": (sides > 0) & ~is_wish,
            "wish": is_wish,
            "subject": np.ones(len(sample), bool),
        }
        self._subjects = subjects = Subjects(sample, domain, (sides != 0) | is_wish)
        self._qualities = [sample.stems.language.qualities[name] for name in subjects.qualities]
        self._weights = subjects.weights.toarray()
        for at, group in enumerate(subjects.groups):
            # A thing is not named by an action near it: "sitting" is seldom about the seats.
            if at >= len(self._qualities) and self._is_noun(group[0]):
                own = np.flatnonzero(self._weights[:, at] > 0).tolist()
                self._weights[list(filter(self._is_verb, own)), at] = 0
        self._on = (sample.held @ sparse.csc_array(self._weights) >= 1).toarray()
        """(clauses, subjects)."""
        self._is_product = np.array(list(map(subjects.is_the_product, subjects.groups)), bool)
        self._is_product[: len(self._qualities)] = False

    @property
    def any_subject(self) -> NDArray:
        weights = self._subjects.is_subject.astype(float)
        for at in np.flatnonzero(self._is_product):
            weights[self._subjects.groups[at]] = 0
        return weights

    def themes(self) -> list[Theme]:
        sample, chosen = self._sample, dict[str, tuple[int, Kind]]()
        for subject, kind in self._largest():
            if name := self._name(subject, kind):
                chosen.setdefault(_capitalised(name), (subject, kind))
            if len(chosen) == MAX_THEMES:
                break
        for subject in self._minor_things(list(chosen.values()))[: MAX_THEMES - len(chosen)]:
            chosen.setdefault(_capitalised(self._label(subject)), (subject, "subject"))
        headings = self._headings(list(dict.fromkeys(subject for subject, _ in chosen.values())))
        return [
            Theme(
                name=name,
                kind=kind,
                parent=headings[subject],
                words=[sample.labels[at] for at in self._keywords(subject, kind)[:_WORDS_LISTED]],
                weights=sample.by_term(self._weights[:, subject]),
                threshold=1,
            )
            for name, (subject, kind) in chosen.items()
        ]

    def _largest(self) -> Iterator[tuple[int, Kind]]:
        """Each subject and kind that enough reviews have. A neutral mention counts a little."""
        sample, sizes = self._sample, dict[tuple[int, Kind], float]()
        mentioned = sample.in_reviews(self._on).sum(axis=0)
        for kind in _PRECEDENCE:
            clauses = self._of_kind[kind]
            own = sample.in_reviews(self._on & clauses[:, None]).sum(axis=0)
            size = own + _NEUTRAL * (kind != "wish") * np.minimum(mentioned - own, 3 * own)
            is_enough = size >= self._least
            for at in np.flatnonzero(is_enough & (own > 1) & ~self._is_product).tolist():
                sizes[at, kind] = _PRECEDENCE[kind] * size[at]
        return iter(sorted(sizes, key=lambda each: -sizes[each]))

    def _minor_things(self, chosen: Sequence[tuple[int, Kind]]) -> list[int]:
        """Other nouns that enough reviews mention, the commonest first. They fill any room.

        None has the complaints to rank among the problems, where its bare name would say nothing.
        """
        sample, groups = self._sample, self._subjects.groups
        sizes = sample.in_reviews(self._on).sum(axis=0) * ~self._is_product
        complaints = self._of_kind["problem"] @ self._on.astype(np.float32)
        problems = sorted(complaints[at] for at, kind in chosen if kind == "problem")
        sizes *= complaints <= max(problems[-_TOP_PROBLEMS:][0] if problems else 0, _FEWEST_REVIEWS)
        sizes[[*range(len(self._qualities)), *(at for at, _ in chosen)]] = 0
        common = (
            at for at in np.argsort(-sizes, kind="stable").tolist() if sizes[at] >= self._least
        )
        return [at for at in common if any(map(self._is_noun, groups[at][:3]))]

    @property
    def _least(self) -> float:
        return max(_FEWEST_REVIEWS, _LEAST_SHARE * len(self._sample.reviews))

    def _label(self, subject: int) -> str:
        """Its commonest noun, or else its commonest word."""
        group = self._subjects.groups[subject]
        return self._sample.labels[next(filter(self._is_noun, group[:3]), group[0])]

    def _name(self, subject: int, kind: Kind) -> str | None:
        """None if the clauses make no theme."""
        clauses = self._on[:, subject] & self._of_kind[kind]
        if subject < len(self._qualities):
            return self._quality_name(self._qualities[subject], clauses, kind)
        sample, listed = self._sample, self._sample.stems.listed
        keywords = self._keywords(subject, kind)
        if not listed("copulas") or sample.has_only_keywords:  # No grammar to go by.
            return self._named(kind, sample.labels[keywords[0]])
        if self._is_a_quality(clauses):
            return None
        if kind == "problem" and self._cannot_be_done(keywords[0]):
            return self._named("cannot", sample.base_form(keywords[0]))
        thing = next((at for at in keywords[:3] if self._is_noun(at)), None)
        if thing is None:
            return None
        judged = sample.share_beside(keywords, self._opinion_words, listed("copulas"))
        label = sample.labels[thing]
        if kind != "problem":
            return self._named(kind, label) if kind == "wish" or judged > _OFTEN else None
        verdicts = sample.share_beside(keywords, self._opinion_words & listed("empty"))
        is_listed = sample.keys[thing] in listed("subjects")
        if judged > _OFTEN and (is_listed or verdicts > _AT_TIMES):
            return self._named("poor", label)
        usual = max(_MOSTLY, self._of_kind[kind].mean() + _OFTEN)
        if judged > _OFTEN or clauses.sum() > usual * self._on[:, subject].sum():
            return self._named(kind, sample.plural(thing))
        return None

    def _named(self, template: str, subject: str) -> str:
        return self._names[template].replace("#", subject)

    def _cannot_be_done(self, keyword: int) -> bool:
        denied = self._sample.share_beside([keyword], self._sample.stems.listed("denials"))
        return (
            denied > _OFTEN and self._as_verb(keyword) > 2 * denied and not self._is_noun(keyword)
        )

    def _quality_name(self, quality: dict[str, str], clauses: NDArray, kind: Kind) -> str | None:
        """With the thing that it is mostly said of: "Delayed flight"."""
        if kind == "problem" and "problem_with" in quality:
            shares = self._on[clauses, len(self._qualities) :].mean(axis=0)
            if shares.max(initial=0) > _MOSTLY:
                head = self._subjects.groups[len(self._qualities) + shares.argmax()][0]
                if self._is_noun(head):
                    return quality["problem_with"].replace("#", self._sample.labels[head])
        return quality.get(kind)

    def _is_a_quality(self, clauses: NDArray) -> bool:
        """Whether a quality's theme covers these clauses, as "Rude staff" does for the staff."""
        shared = self._on[clauses, : len(self._qualities)]
        return shared.any(axis=1).mean() > 0.4 and shared.mean(axis=0).max() > 0.25

    def _is_noun(self, keyword: int) -> bool:
        """A phrase is what its last word is."""
        sample, listed = self._sample, self._sample.stems.listed
        last = sample.places.get(sample.keys[keyword][-1:], keyword)
        as_noun = sample.share_beside([last], listed("articles"), listed("copulas"))
        is_likely = sample.is_content[last] and as_noun > max(_OFTEN, self._as_verb(last))
        return is_likely or sample.keys[keyword] in listed("subjects")

    def _is_verb(self, keyword: int) -> bool:
        return self._as_verb(keyword) > 2 * _OFTEN and not self._is_noun(keyword)

    def _as_verb(self, keyword: int) -> float:
        return self._sample.share_beside([keyword], self._sample.stems.listed("before_verbs"))

    def _keywords(self, subject: int, kind: Kind) -> NDArray[np.intp]:
        """Those that its clauses of that kind use, the commonest first."""
        group = self._subjects.groups[subject]
        group = group[(self._weights[group, subject] > 0) | (group == group[0])]
        uses = self._uses[kind][group]
        return group[np.argsort(-uses, kind="stable")][: max(np.count_nonzero(uses), 1)]

    def _headings(self, chosen: list[int]) -> dict[int, str]:
        """Like things share one. A quality has its own, unless it is mostly said of one thing."""
        subjects, count = self._subjects, len(self._qualities)
        headings = {at: self._qualities[at]["heading"] for at in chosen if at < count}
        things = np.array([at for at in chosen if at >= count], int)
        sizes = self._on[:, things].sum(axis=0)
        for group in average_linkage(subjects.centres[things], sizes, _SAME_HEADING):
            members = things[group[np.argsort(-sizes[group], kind="stable")]]
            labels = (self._label(at) for at in members[:2])
            name = self._names.get("and", ", ").join(labels)
            headings |= dict.fromkeys(members.tolist(), _capitalised(name))
        for at in (at for at in chosen if at < count and len(things)):
            shares = self._on[self._on[:, at]][:, things].mean(axis=0)
            if shares.max() > _MOSTLY:
                headings[at] = headings[things[shares.argmax()]]
        return headings

    @cached_property
    def _uses(self) -> dict[Kind, NDArray]:
        return {kind: clauses @ self._subjects.held for kind, clauses in self._of_kind.items()}

    @cached_property
    def _opinion_words(self) -> set[tuple[str, ...]]:
        return {key for key in self._sample.stems.seeds if len(key) == 1}
