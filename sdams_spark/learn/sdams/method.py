"""The method `sdams`, which can choose its settings by treating source domains as targets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sdams_spark.learn.domain import Domain
from sdams_spark.learn.fit import Fit
from sdams_spark.learn.labels import find_sources, held_out
from sdams_spark.learn.method import Needs, Task
from sdams_spark.learn.metrics import balanced_accuracy
from sdams_spark.learn.sdams import equations
from sdams_spark.learn.supervised import ridge
from sdams_spark.settings.methods import SdamsSettings

_MIN_GAIN = 0.001
"""A smaller gain is noise, and does not displace the value that was given."""


class Sdams:
    needs = Needs(graphs=True)

    def fit(self, task: Task) -> Fit:
        settings, seed, notes = task.settings.sdams, task.settings.seed, []
        if settings.tune:
            settings, note = tune(task.domains, settings, seed)
            notes.append(note)
        found = equations.fit(task.domains, task.target_names, settings, seed)
        return replace(found, notes=(*found.notes, *notes))


def tune(
    domains: Sequence[Domain], settings: SdamsSettings, seed: int
) -> tuple[SdamsSettings, str]:
    """One pass of coordinate search. Returns the settings, and a sentence that reports them."""
    sources, _ = find_sources(domains)
    splits = list(held_out(sources, seed))
    if not splits:
        return settings, "There are too few labels to hold any out, so nothing was tuned."
    lambda1 = ridge(settings, float(np.mean([len(source.labels) for source in sources])))
    grid = {
        "lambda1": (lambda1 / 4, lambda1 * 4),
        "lambda2": (0.0, 1e-5),
        "alpha": (0.0, 1e-7, 1e-6, 1e-5),
        "beta": (0.0, 1e-4, 1e-3, 1e-2),
        "min_edge_count": (2, 4, 8),
    }
    starts: list[equations.MultiTaskFit | None] = [None] * len(splits)

    def accuracy(candidate: SdamsSettings) -> float:
        results = []
        for number, (training, test) in enumerate(splits):
            trained = starts[number] = equations.train(training, candidate, starts[number])
            S = equations.similarities(training, test, candidate.similarity)
            model, _ = equations.adapt(trained, test, S, candidate)
            results.append(balanced_accuracy(test.labels, model.scores(test.labeled)))
        return float(np.mean(results))

    best = accuracy(settings)
    for name, values in grid.items():
        for candidate in [settings.model_copy(update={name: value}) for value in values]:
            if candidate != settings and (score := accuracy(candidate)) > best + _MIN_GAIN:
                settings, best = candidate, score
    chosen = settings.model_dump() | {"lambda1": settings.lambda1 or lambda1}
    listed = ", ".join(f"{name} = {chosen[name]:.3g}" for name in grid)
    return settings, f"Tuning chose {listed}, with a held-out balanced accuracy of {best:.3f}."
