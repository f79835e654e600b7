"""What the suites share: seeded draws, a target with its sources, and the form of a result."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from sdams_spark.experiments.dataset import Dataset, labels_of, texts_of
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.labels import with_labels
from sdams_spark.learn.method import DomainFit, Task
from sdams_spark.learn.metrics import calibration_error
from sdams_spark.learn.training import prepare_task, train_task
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.job import Settings
from sdams_spark.text.terms.vocabulary import Documents

LABELS = 1600
"""The SDAMS paper's number of training labels, split evenly over the sources."""


class Result(NamedTuple):
    """One cell of one of a suite's tables, in the row of the target that it was measured on."""

    table: str
    column: str | float
    value: float | str
    source: str = ""
    """Only where each pair of source and target has a row of its own."""


@dataclass(frozen=True)
class Trial:
    """One domain as the target. Its test reviews are in neither the vocabulary nor any graph."""

    task: Task
    """The target is its last domain."""
    test: Documents
    labels: Vector

    @property
    def sources(self) -> Sequence[Domain]:
        return self.task.domains[:-1]

    @property
    def target(self) -> Domain:
        return self.task.domains[-1]

    def with_sources(self, sources: Sequence[Domain]) -> "Trial":
        return replace(self, task=replace(self.task, domains=[*sources, self.target]))

    def trained(self, method: str = "sdams-plus") -> DomainFit:
        """The target's model, as a user's run would train it."""
        task = replace(self.task, settings=self.task.settings.model_copy(update={"method": method}))
        return train_task(task, {}).models[self.target.name].fit

    def accuracy(self, model: LinearModel) -> float:
        return float(np.mean((model.scores(self.test) > 0) == (self.labels > 0)))

    def calibration_error(self, model: LinearModel) -> float:
        return calibration_error(expit(model.slope * model.scores(self.test)), self.labels)

    def drawn(self, labels: int, rng: np.random.Generator) -> "Trial":
        """With this many labels, split evenly over the sources."""
        shares = [len(part) for part in np.array_split(np.arange(labels), len(self.sources))]
        sources = [
            with_labels(source, rng.permutation(len(source.labels))[:share])
            for source, share in zip(self.sources, shares, strict=True)
        ]
        return self.with_sources(sources)


@dataclass
class Lab:
    """What a suite draws its trials from."""

    dataset: Dataset
    settings: Settings
    _trial: Trial | None = field(default=None, repr=False)

    def rng(self, *case: Any) -> np.random.Generator:
        """The same numbers for the same case, whichever cases ran before it."""
        digest = hashlib.sha256(repr(case).encode()).hexdigest()[:16]
        return np.random.default_rng([self.settings.seed, int(digest, 16)])

    def trial(self, name: str) -> Trial:
        """That domain as the target, and the others as sources. The last one is remembered."""
        if self._trial is None or self._trial.target.name != name:
            self._trial, dataset, test = None, self.dataset, self.dataset.test(name)
            texts = [dataset.source(other, test) for other in dataset.names if other != name]
            task = self.task([*texts, dataset.target(name)])
            self._trial = Trial(task, task.vocabulary.encode(texts_of(test)), labels_of(test))
        return self._trial

    def task(self, texts: Sequence[DomainText], method: str = "sdams-plus") -> Task:
        """With the last domain as the target."""
        settings = self.settings.model_copy(update={"method": method})
        return prepare_task(texts, [texts[-1].name], settings)
