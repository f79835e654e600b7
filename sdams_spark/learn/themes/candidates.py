"""Finds the groups of keywords that could be new themes, and ranks them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from sdams_spark.learn.themes.sample import ClauseSample
from sdams_spark.learn.themes.space import Group, Space
from sdams_spark.learn.themes.subjects import Roles

# Chosen on the tuning splits, and by reading.
_GROUPED, _MIN_USES, _ALIKE = 450, 5, 0.45
_SPARE = 10
_CORE_CHANCE, _CORE_COSINE, _CORE_BOTH, _CORE_USES, _CORE_WORDS = 0.3, 0.4, 1.05, 0.03, 12
_NEAR_CHIEF, _SURE = 0.55, 0.65
_SAME_THEME, _WITHIN_KEPT = 0.68, 0.5
_ON_THE_WHOLE, _GENERAL = 0.62, 0.85
"""How near a group may be to the product's names and other names, and to those and verdicts."""
_PRAISE = 0.25
_MIN_REVIEWS, _MIN_SHARE = 5, 0.002
_MOST_BY_SIZE, _MOST = 48, 80


def room_for(clauses: float) -> int:
    """How many themes so much text supports: 8 for 1,000 clauses, and 40 for 100,000."""
    return int(min(0.87 * clauses ** (1 / 3), _MOST_BY_SIZE))


def new_groups(
    space: Space, roles: Roles, kept: Sequence[Group], room: int
) -> tuple[list[Group], list[Group]]:
    """Those that become themes, best first, and the rest, which only keep others off their words.

    Past its `room`, a domain still gains a theme that is as large as a usual one of the `kept`.
    """
    sample, fixed = space.sample, space.centres(kept)
    is_free = space.is_subject & (sample.uses >= _MIN_USES)
    is_free[np.concatenate([np.empty(0, int), *kept])] = False
    starts = _ranked(sample, _alike(space, is_free))[: max(room, 0) + _SPARE]
    starts = [each for each in starts if _likeness(space, each, fixed) < _WITHIN_KEPT]
    cores = _cores(space, fixed, space.settle(fixed, space.centres(starts)), is_free)
    groups = _ranked(sample, _plainest(space, [each for each in cores if len(each)], fixed))
    kinds = [np.flatnonzero(each & (sample.uses >= _MIN_USES)) for each in roles.general]
    general = space.centres(kinds, by_use=0.2)
    usual = np.median([_merit(sample, each) for each in kept]) if kept else np.inf
    chosen, others = list[Group](), list[Group]()
    for group in groups:
        is_new = _likeness(space, group, fixed) < _WITHIN_KEPT
        if not is_new or _likeness(space, group, space.centres(chosen)) > _SAME_THEME:
            continue
        own, proper, verdict = general @ space.centres([group])[0]
        is_general = own + proper > _ON_THE_WHOLE or own + proper + verdict > _GENERAL
        is_specific = roles.is_always[group[0]] or not is_general
        has_room = len(chosen) < room or _merit(sample, group) > usual
        is_chosen = is_specific and has_room and len(kept) + len(chosen) < _MOST
        (chosen if is_chosen else others).append(group)
    return chosen, others


def _alike(space: Space, is_free: NDArray[np.bool_]) -> list[Group]:
    """The common keywords, in groups that keep the same company."""
    by_use = np.argsort(-space.sample.uses, kind="stable")
    common = by_use[is_free[by_use]][:_GROUPED]
    if len(common) < 2:
        return [common] * len(common)
    distances = 1 - space.vectors[common] @ space.vectors[common].T
    tree = linkage(distances[np.triu_indices(len(common), 1)].clip(0), "average")
    numbers = fcluster(tree, 1 - _ALIKE, "distance")
    return [common[numbers == number] for number in np.unique(numbers)]


def _cores(space: Space, fixed: NDArray, centres: NDArray, is_free: NDArray) -> list[Group]:
    """For each centre, the commonest keywords that belong to it and to no other."""
    if not len(centres):
        return []
    chances, uses = space.chances(np.r_[fixed, centres])[:, len(fixed) :], space.sample.uses
    cosines = space.vectors @ centres.T
    belongs = (chances > _CORE_CHANCE) & (cosines > _CORE_COSINE) & (chances + cosines > _CORE_BOTH)
    belongs &= chances >= chances.max(axis=1, keepdims=True)
    cores = []
    for members, chance in zip(belongs.T & is_free, chances.T, strict=True):
        best = np.argsort(-uses * chance * members, kind="stable")[
            : min(members.sum(), _CORE_WORDS)
        ]
        cores.append(best[uses[best] >= _CORE_USES * uses[best].max(initial=0)])
    return cores


def _plainest(space: Space, groups: Sequence[Group], fixed: NDArray) -> list[Group]:
    """Each group's chief word, with those that are like it and that seldom mean anything else."""
    weights = space.weights(np.r_[space.centres(groups), fixed]) if groups else np.empty((0, 0))
    plainest = []
    for group, weight in zip(groups, weights.T, strict=False):
        is_sure = weight[group] >= min(_SURE, weight[group].max())
        sure = group[is_sure]
        plainest.append(sure[space.vectors[sure] @ space.vectors[sure[0]] >= _NEAR_CHIEF])
    return plainest


def _likeness(space: Space, group: Group, centres: NDArray) -> float:
    return float((centres @ space.centres([group])[0]).max(initial=0))


def _ranked(sample: ClauseSample, groups: Sequence[Group]) -> list[Group]:
    merits = np.array([_merit(sample, group) for group in groups])
    return [groups[at] for at in np.argsort(-merits, kind="stable") if merits[at]]


def _merit(sample: ClauseSample, group: Group) -> float:
    """The reviews that judge it in so many words. Narrative, such as the route flown, has few."""
    clauses = sample.holding(*group)
    own, sides = sample.sides.own[clauses], sample.sides.sides[clauses]
    blaming, praising = (
        len(np.unique(sample.rows[clauses[(sides == side) & (side * own > 1)]])) for side in (-1, 1)
    )
    if blaming + praising < max(_MIN_REVIEWS, _MIN_SHARE * sample.reviews):
        return 0.0
    return (blaming + _PRAISE * praising) * (blaming + praising) / len(clauses)
