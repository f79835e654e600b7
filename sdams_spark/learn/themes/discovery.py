"""From one domain's reviews in one language to its themes: those that it has, and new ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.learn.themes.candidates import new_groups, room_for
from sdams_spark.learn.themes.descriptions import Describer
from sdams_spark.learn.themes.given_words import groups_of, ruled_out, weights_as_written
from sdams_spark.learn.themes.keywords import count_pairs, stems_of
from sdams_spark.learn.themes.sample import ClauseSample, PairCounter
from sdams_spark.learn.themes.space import Group, Space
from sdams_spark.learn.themes.subjects import Roles
from sdams_spark.learn.themes.vectors import vectors_from_pairs
from sdams_spark.model.lexicon import Lexicon
from sdams_spark.model.themes import ALWAYS_ENOUGH, OR, Theme, ThemeList, match
from sdams_spark.text.terms.specs import current_spec

_COUNT_ALL_AT = 4
"""Times the sample. With three times, counting it all left as many complaints with no theme."""
_RECOUNT_AT = 1.25
"""The growth after which the whole corpus is counted again. So counting costs what was added."""
_OWN_NAMES = 10


@dataclass(frozen=True)
class ThemeTask:
    domain: str
    reviews: pa.Array
    """A sample of plain texts, in a random order."""
    lexicon: Lexicon
    kept: Sequence[Theme] = ()
    """The user's themes and those of the run before. They keep their names and their words."""
    seed: int = 0
    size: int = 0
    """How many reviews the domain has, if that is more."""
    counted: int = 0
    """How many it had when `count_corpus` was last called."""
    count_corpus: Callable[[PairCounter], NDArray] | None = None
    """Adds up a counter over all of them."""


def find_themes(task: ThemeTask) -> ThemeList:
    language, size = task.lexicon.spec.language, max(task.size, len(task.reviews))
    listed = ThemeList(
        language=language, version=current_spec(language).version, themes=[], reviews=size
    )
    stems = stems_of(listed.version, language)
    wanted = [stems.of_phrase(word) for theme in task.kept for word in (theme.name, *theme.words)]
    sample = ClauseSample.of(task.reviews, task.lexicon, listed.version, wanted)
    themes = [
        each for each in task.kept if each.is_given or sample.says(each.name.replace(OR, " "))
    ]
    if len(sample.keywords) < 2:
        for theme in themes:
            listed.themes.append(
                theme.model_copy(update={"weights": weights_as_written(theme, stems)})
            )
        return listed

    is_sampled = task.count_corpus and size > _COUNT_ALL_AT * sample.reviews_read
    is_settled = is_sampled and task.counted <= size < _RECOUNT_AT * task.counted
    if task.count_corpus and is_sampled and not is_settled:
        pairs, listed.counted = (
            task.count_corpus(PairCounter(sample.keywords, sample.templates)),
            size,
        )
    else:
        pairs, listed.counted = (
            count_pairs(sample.held, sample.rows),
            task.counted * bool(is_settled),
        )
    roles = Roles.of(sample, task.domain)
    vectors = vectors_from_pairs(pairs, sample.uses, sample.keywords.twins, task.seed)
    space = Space(sample, vectors, roles.is_subject)
    describer, groups = Describer(sample, roles), groups_of(themes, sample.keywords, stems)
    room = room_for(len(sample.texts) * size / sample.reviews_read) - len(themes)
    chosen, others = new_groups(space, roles, groups, room)
    themes += [Theme(name="", words=list(map(sample.keywords.label, group))) for group in chosen]
    groups += chosen

    weights = np.c_[_weights(space, themes, groups, others), roles.is_subject]
    found = match(sample.held @ weights, sample.rows)
    by_term = (sample.keywords.from_terms @ weights).round(2)
    for number, theme in enumerate([*themes, listed.other]):
        clauses, strengths = (
            each[found.themes == number] for each in (found.clauses, found.strengths)
        )
        grown = {
            sample.keywords.terms[at]: by_term[at, number] for at in by_term[:, number].nonzero()[0]
        }
        is_own = weights[:, number] >= ALWAYS_ENOUGH
        if theme.words and not theme.name:
            names = [describer.name(clauses, is_own), *theme.words, " ".join(theme.words[:2])]
            taken = {each.name.casefold() for each in themes}
            theme.name = next((name for name in names if name.casefold() not in taken), "")
            if not theme.name:  # Other themes are already known by all of its words.
                continue
        learnt = {
            "weights": grown | weights_as_written(theme, stems, unless_in=sample.keywords),
            "details": describer.details(clauses, is_own, theme.name),
            "share": sample.share_with(clauses),
            "criticised": sample.share_with(clauses[sample.sides.sides[clauses] < 0]),
            "example": describer.example(clauses, strengths),
        }
        if is_settled and theme.weights:  # They are from all the reviews, and these from a sample.
            del learnt["weights"]
        listed.themes.append(theme.model_copy(update=learnt))
    listed.other = listed.themes.pop()
    listed.own_names = list(map(sample.keywords.label, np.flatnonzero(roles.is_own)[:_OWN_NAMES]))
    return listed


def _weights(
    space: Space, themes: Sequence[Theme], groups: Sequence[Group], others: Sequence[Group]
) -> NDArray:
    """(keywords, themes). A word that defines a theme is enough for it, and counts for no other."""
    if not themes:
        return np.zeros((len(space.vectors), 0))
    keywords, stems = space.sample.keywords, space.sample.usage.stems
    grown = space.weights(space.centres([*groups, *others]))[:, : len(groups)]
    weights = grown.copy()
    weights[np.concatenate(groups)] = 0
    for number, (theme, group) in enumerate(zip(themes, groups, strict=True)):
        weights[group, number] = np.maximum(
            grown[group, number], 1 if theme.is_given else ALWAYS_ENOUGH
        )
        weights[ruled_out(theme, keywords, stems), number] = 0
    return weights
