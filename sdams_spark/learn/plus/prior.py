"""What sdams-plus knows before it adapts: the seeds, any labels, and the other domains' text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from sdams_spark.learn.admm import Convergence
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.junk_filter import Filtered, filter_junk
from sdams_spark.learn.labels import Labeled, even_rows, find_sources
from sdams_spark.learn.method import Task
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.pseudo_labels import TextEvidence
from sdams_spark.learn.supervised import feature_scale, fit_weights
from sdams_spark.model.linear import LinearModel, Vector

_FIRST_SEEDS = 2.0
"""The log-odds of a seed in the first guess. Labels correct that, so a few of them do no harm."""
_OPINION = 0.7
_MANY_LABELS = 12_000
"""With this many labels, their weights count double."""
_FOLDS = 3
_HALF_TRUSTED = 120
"""With this many labels, their weights are halved, since a fit to few labels overfits."""
_ROUGH_TOLERANCE = 0.01
"""The labels' weights only start the adaptation, which a finer solution does not change."""


@dataclass(frozen=True)
class Recipe:
    """How much each source of evidence counts, as chosen on the tuning domains."""

    seeds: float = 2.8
    unseen_seeds: float = 3.2
    """What a seed gains while it is rare in the domain's text."""
    labels: float = 0.4
    source_text: float = 4.0
    text: float = 4.0
    negated_text: float = 1.3
    """The text's evidence counts this much more for a negated term."""
    graph_nodes: float = 0.7
    """Likewise for a word in the graph, since adjectives are likelier to carry sentiment."""
    everyday_words: float = 0.7
    """And this much less for a term that is in many reviews, since those follow the topic."""
    graph: float = 2.8
    negation: float = 0.5


class Prior:
    """Shared by all targets of one language. Each vector has an entry for each term."""

    def __init__(self, task: Task, parallel_map: Callable[..., Iterable] = map) -> None:
        self._task, self.seeds = task, task.vocabulary.seeds
        self.sources, self.notes = find_sources(task.domains, are_needed=False)
        self.notes += tuple(self._reversed_label_warnings())
        self.labels = sum(len(source.labels) for source in self.sources)
        self.shares = {source.name: len(source.labels) / self.labels for source in self.sources}
        tolerance = max(task.settings.sdams.tolerance, _ROUGH_TOLERANCE)
        self._settings = task.settings.sdams.model_copy(update={"tolerance": tolerance})

        folds = list(parallel_map(self._fit_without, range(_FOLDS if self.sources else 0)))
        self.solves, self._by_fold = [solve for _, solve in folds], [each for each, _ in folds]
        self.learnt = sum(self._by_fold, np.zeros(len(task.vocabulary))) / _FOLDS
        self.first_guess = self.first_guess_with(self.seeds)
        self._is_name = reduce(or_, [domain.is_name for domain in task.domains], False)
        self.filtered = dict(parallel_map(self._filter, task.domains))
        self._polarities = dict(parallel_map(self._read_text, task.domains))

    def first_guess_with(self, seeds: Vector) -> Vector:
        return _FIRST_SEEDS * seeds + self.learnt

    def from_labels(self, recipe: Recipe) -> Vector:
        """What the labels add to a model's weights."""
        return self._trust(recipe) * self.learnt

    def source_text(self, target: str | None = None) -> Vector:
        """Each term's mean polarity in the text of the domains other than `target`."""
        others = [polarity for name, polarity in self._polarities.items() if name != target]
        return sum(others, np.zeros_like(self.learnt)) / max(len(others), 1)

    def general_model(self, recipe: Recipe) -> LinearModel:
        """For a domain of which no text was seen."""
        known = (recipe.seeds + recipe.unseen_seeds) * self.seeds + self.from_labels(recipe)
        model = LinearModel(known, recipe.source_text * self.source_text(), np.zeros_like(known))
        return model.without(self._is_name)

    def memorised(self, source: Domain, recipe: Recipe) -> Vector:
        """For each labeled review: its in-sample score by the labels, less its out-of-fold one."""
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

    def _filter(self, domain: Domain) -> tuple[str, Filtered]:
        """A term states an opinion if it is a seed, or among those that labels weigh most."""
        seeds = self._task.seeds(domain.name)
        weights, least = self.first_guess_with(seeds), np.abs(self.learnt).max(initial=0) / 3
        is_opinion = (seeds != 0) | (np.abs(self.learnt) >= min(least, _OPINION))
        return domain.name, filter_junk(domain.text, weights * is_opinion)

    def _read_text(self, domain: Domain) -> tuple[str, Vector]:
        text = domain.text[self.filtered[domain.name].is_kept]
        polarity = TextEvidence(text, self.first_guess).polarity
        return domain.name, np.where(domain.is_name, 0.0, polarity)

    def _reversed_label_warnings(self) -> Iterable[str]:
        for source in self.sources:
            scores = source.labeled.scores(self.seeds)
            labels = source.labels[scores != 0]
            if len(labels) >= 50 and balanced_accuracy(labels, scores[scores != 0]) < 0.35:
                yield (
                    f"Most labels of '{source.name}' contradict plain words such as 'good' and "
                    "'bad'. Are they the wrong way round?"
                )


def _fold_of(labels: Vector) -> np.ndarray:
    """Stratified folds. The reviews are in a seeded, random order already."""
    return np.where(labels > 0, np.cumsum(labels > 0), np.cumsum(labels < 0)) % _FOLDS
