"""What all targets of one language share: the seeds, any labels, and each other's text."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_

import numpy as np

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import Convergence
from sdams_spark.learn.method import Task
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.plus.evidence import TextEvidence
from sdams_spark.learn.plus.recipe import Recipe
from sdams_spark.learn.sieve import Sifted, sift
from sdams_spark.learn.supervised.sources import Labeled, even_rows, usable_sources
from sdams_spark.learn.supervised.weights import feature_scale, fit_weights
from sdams_spark.model.linear import LinearModel, Vector

_FIRST_SEEDS = 2.0
"""The log-odds of a seed in the first guess. Labels correct that, so a few of them do no harm."""
_OPINION = 0.7
_MANY_LABELS = 12_000
"""With so many, the labels' own weight doubles."""
_FOLDS = 3
_HALF_TRUSTED = 120
"""So few labels are learnt by heart, and their weights count half."""
_ROUGH_TOLERANCE = 0.01
"""The labels' weights only start the adaptation, which a finer solution does not change."""


class Teachers:
    def __init__(self, task: Task, parallel_map: Callable[..., Iterable] = map) -> None:
        self._task, self.seeds = task, task.vocabulary.seeds
        self.sources, self.notes = usable_sources(task.domains)
        self.notes += tuple(self._doubts())
        self.labels = sum(len(source.labels) for source in self.sources)
        self.shares = {source.name: len(source.labels) / self.labels for source in self.sources}
        tolerance = max(task.settings.sdams.tolerance, _ROUGH_TOLERANCE)
        self._settings = task.settings.sdams.model_copy(update={"tolerance": tolerance})

        folds = list(parallel_map(self._fit_without, range(_FOLDS if self.sources else 0)))
        self.solves, self._by_fold = [solve for _, solve in folds], [each for each, _ in folds]
        self.learnt = sum(self._by_fold, np.zeros(len(task.vocabulary))) / _FOLDS
        self.first_guess = self.first_guess_with(self.seeds)
        self._is_name = reduce(or_, [domain.is_name for domain in task.domains], False)
        self.sifted = dict(parallel_map(self._sift, task.domains))
        self._polarities = dict(parallel_map(self._read_text, task.domains))

    def first_guess_with(self, seeds: Vector) -> Vector:
        return _FIRST_SEEDS * seeds + self.learnt

    def taught(self, recipe: Recipe) -> Vector:
        """What the labels add to a model's weights."""
        return self._trust(recipe) * self.learnt

    def seeds_alone(self) -> LinearModel:
        return LinearModel(self.seeds, 0 * self.learnt, 0 * self.learnt)

    def source_text(self, target: str | None = None) -> Vector:
        """Each term's mean polarity in the text of the domains other than `target`."""
        others = [polarity for name, polarity in self._polarities.items() if name != target]
        return sum(others, np.zeros_like(self.learnt)) / max(len(others), 1)

    def general_model(self, recipe: Recipe) -> LinearModel:
        """For a domain of which no text was seen."""
        known = (recipe.seeds + recipe.unseen_seeds) * self.seeds + self.taught(recipe)
        model = LinearModel(known, recipe.source_text * self.source_text(), np.zeros_like(known))
        return model.without(self._is_name)

    def memorised(self, source: Domain, recipe: Recipe) -> Vector:
        """Each labeled review's score by `taught`, less that by weights that never saw it."""
        rows = np.flatnonzero(even_rows(source.labels))
        memorised = np.zeros(len(source.labels))
        for fold, weights in enumerate(self._by_fold):
            unseen = rows[_fold_of(source.labels[rows]) == fold]
            memorised[unseen] = source.labeled[unseen].scores(self.learnt - weights)
        return self._trust(recipe) * memorised

    def _trust(self, recipe: Recipe) -> float:
        return recipe.labels * (1 + min(self.labels / _MANY_LABELS, 2))

    def _fit_without(self, fold: int) -> tuple[Vector, Convergence]:
        data, seeds = Labeled.pool(self.sources), self.seeds
        kept = np.concatenate([_fold_of(source.labels) for source in self.sources]) != fold
        data = Labeled(data.documents[kept], data.labels[kept], data.weights[kept])
        offset = _FIRST_SEEDS * data.documents.scores(seeds)
        if kept.any():
            offset -= np.average(offset, weights=data.weights)
        scale = feature_scale(data.log_count_ratio() + seeds)
        name = f"the labels, fold {fold + 1}"
        weights, solve = fit_weights(name, data, scale, self._settings, offset)
        return weights * self.labels / (self.labels + _HALF_TRUSTED), solve

    def _sift(self, domain: Domain) -> tuple[str, Sifted]:
        """A term states an opinion if it is a seed, or among those that labels weigh most."""
        seeds = self._task.seeds(domain.name)
        weights, least = self.first_guess_with(seeds), np.abs(self.learnt).max(initial=0) / 3
        is_opinion = (seeds != 0) | (np.abs(self.learnt) >= min(least, _OPINION))
        return domain.name, sift(domain.text, weights * is_opinion)

    def _read_text(self, domain: Domain) -> tuple[str, Vector]:
        text = domain.text[self.sifted[domain.name].teaches]
        polarity = TextEvidence(text, self.first_guess).polarity
        return domain.name, np.where(domain.is_name, 0.0, polarity)

    def _doubts(self) -> Iterable[str]:
        for source in self.sources:
            scores = source.labeled.scores(self.seeds)
            labels = source.labels[scores != 0]
            if len(labels) >= 50 and balanced_accuracy(labels, scores[scores != 0]) < 0.35:
                yield (
                    f"Most labels of '{source.name}' contradict plain words such as 'good' and "
                    "'bad'. Are they the wrong way round?"
                )


def _fold_of(labels: Vector) -> np.ndarray:
    """Each class is dealt out in turn. The reviews are in a seeded, random order already."""
    return np.where(labels > 0, np.cumsum(labels > 0), np.cumsum(labels < 0)) % _FOLDS
