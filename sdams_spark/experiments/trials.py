"""What the suites share: seeded draws, a target with its sources, and results that resume."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sdams_spark.common.progress import log
from sdams_spark.experiments.dataset import Dataset, labels_of, texts_of
from sdams_spark.learn.domain import Domain
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.fit import DomainFit
from sdams_spark.learn.labels import with_labels
from sdams_spark.learn.method import Task
from sdams_spark.learn.training import prepare_task, train_task
from sdams_spark.model.linear import LinearModel, Vector
from sdams_spark.settings.job import Settings
from sdams_spark.text.terms.vocabulary import Documents

LABELS = 1600
"""The SDAMS paper's number of training labels, split evenly over the sources."""
Record = dict[str, Any]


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

    def with_sources(self, sources: Sequence[Domain]) -> Task:
        return replace(self.task, domains=[*sources, self.target])

    def accuracy(self, model: LinearModel) -> float:
        return float(np.mean((model.scores(self.test) > 0) == (self.labels > 0)))

    def drawn(self, labels: int, rng: np.random.Generator) -> list[Domain]:
        """The sources with this many labels between them."""
        shares = [len(part) for part in np.array_split(np.arange(labels), len(self.sources))]
        return [
            with_labels(source, rng.permutation(len(source.labels))[:share])
            for source, share in zip(self.sources, shares, strict=True)
        ]


@dataclass
class Lab:
    """A dataset, the settings, and a folder that remembers each finished case."""

    dataset: Dataset
    settings: Settings
    draws: int
    folder: Path
    _trial: Trial | None = field(default=None, repr=False)

    def rng(self, *case: Any) -> np.random.Generator:
        """The same numbers for the same case, whichever cases ran before it."""
        return np.random.default_rng([self.settings.seed, int(_digest(case), 16)])

    def case(self, compute: Callable[..., list[Record]], *case: Any) -> list[Record]:
        """`compute(self, *case)`, unless an earlier call has left its result."""
        name = f"{compute.__module__.rpartition('.')[2]}.{compute.__name__.strip('_')}"
        path = self.folder / f"{_digest((name, case))}.json"
        if not path.exists():
            log.info("%s: %s", name, ", ".join(map(str, case)))
            path.with_suffix(".part").write_text(json.dumps(compute(self, *case)))
            path.with_suffix(".part").replace(path)
        return json.loads(path.read_text())

    def cases(self, compute: Callable[..., list[Record]], draws: int = 1) -> pd.DataFrame:
        """The records of `compute(self, target, draw)`, for each target and draw."""
        return pd.DataFrame(
            {"target": name, "draw": draw} | record
            for name in self.dataset.names
            for draw in range(draws)
            for record in self.case(compute, name, draw)
        )

    def trial(self, name: str) -> Trial:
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


def trained(task: Task, method: str) -> DomainFit:
    """The one target's model, as a user's run would train it."""
    task = replace(task, settings=task.settings.model_copy(update={"method": method}))
    (model,) = train_task(task, {}).models.values()
    return model.fit


def seeds_alone(task: Task) -> LinearModel:
    seeds = task.vocabulary.seeds
    return LinearModel(seeds, 0 * seeds, 0 * seeds)


def with_target_labels(trial: Trial, count: int, rng: np.random.Generator) -> Trial:
    """The trial with `count` test reviews, half of each class, moved to the target as labels."""
    order = rng.permutation(len(trial.labels))
    given = np.concatenate([order[trial.labels[order] == y][: count // 2] for y in (1, -1)])
    rest = np.setdiff1d(order, given)
    target = replace(trial.target, labeled=trial.test[given], labels=trial.labels[given])
    task = replace(trial.task, domains=[*trial.sources, target])
    return Trial(task, trial.test[rest], trial.labels[rest])


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
