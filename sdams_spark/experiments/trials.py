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
from sdams_spark.learn.encoding import encode_domains
from sdams_spark.learn.losses import Vector
from sdams_spark.learn.model import LinearModel
from sdams_spark.learn.sources import with_labels
from sdams_spark.settings.job import Settings
from sdams_spark.text.features import Documents, Vocabulary

LABELS = 1600
"""The SDAMS paper's number of training labels, split evenly over the sources."""
Record = dict[str, Any]


@dataclass(frozen=True)
class Task:
    """One domain as the target. Its test reviews are in neither the vocabulary nor any graph."""

    vocabulary: Vocabulary
    sources: Sequence[Domain]
    target: Domain
    test: Documents
    labels: Vector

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
    _task: Task | None = field(default=None, repr=False)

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

    def task(self, name: str) -> Task:
        if self._task is None or self._task.target.name != name:
            self._task, dataset, test = None, self.dataset, self.dataset.test(name)
            texts = [dataset.source(other, test) for other in dataset.names if other != name]
            limit = self.settings.limits.max_terms
            vocabulary, (*sources, target) = encode_domains(
                [*texts, dataset.target(name)], max_terms=limit
            )
            self._task = Task(
                vocabulary, sources, target, vocabulary.encode(texts_of(test)), labels_of(test)
            )
        return self._task


def with_target_labels(task: Task, count: int, rng: np.random.Generator) -> Task:
    """The task with `count` test reviews, half of each class, moved to the target as labels."""
    order = rng.permutation(len(task.labels))
    given = np.concatenate([order[task.labels[order] == y][: count // 2] for y in (1, -1)])
    rest = np.setdiff1d(order, given)
    target = replace(task.target, labeled=task.test[given], labels=task.labels[given])
    return replace(task, target=target, test=task.test[rest], labels=task.labels[rest])


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
