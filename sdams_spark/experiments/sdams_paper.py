"""Section 5 of Wu and Huang (2016): Table 2, the similarities, top words, and an ablation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from sdams_spark.experiments.trials import LABELS, Lab, Result, Trial
from sdams_spark.learn import sdams
from sdams_spark.learn.similarity import SIMILARITIES
from sdams_spark.learn.supervised import fit_pooled

_TABLE_2 = "Table 2: accuracy"
_SIMILARITY = "Accuracy by similarity measure (SDAMS-Log uses SentiSim)"
_ABLATION = "Ablation (SDAMS-Log adds the graph)"
_ADAPTED: dict[str, tuple[str, dict]] = {
    "SDAMS-LS": (_TABLE_2, {"loss": "square"}),
    "SDAMS-SVM": (_TABLE_2, {"loss": "hinge"}),
    "SDAMS-Log": (_TABLE_2, {}),
    "TermSim": (_SIMILARITY, {"similarity": "term"}),
    "SentiSim, raw counts": (_SIMILARITY, {"similarity": "senti-raw"}),
    "plus domain models": (_ABLATION, {"beta": 0}),
    "printed graph term": (_ABLATION, {"graph_term": "printed"}),
}
"""Each variant's table, and its changes to the settings."""


def results(lab: Lab, name: str, draw: int) -> Iterator[Result]:
    whole, rng = lab.trial(name), lab.rng("labels", name, draw)
    trial, base = whole.drawn(LABELS, rng), lab.settings.sdams.model_copy(update={"loss": "log"})
    sources, target = trial.sources, trial.target

    @cache
    def train(loss: str, graph_term: str) -> sdams.MultiTaskFit:
        settings = base.model_copy(update={"loss": loss, "graph_term": graph_term})
        return sdams.train(sources, settings)

    (pooled, solve), trained = fit_pooled(sources, base), train("log", base.graph_term)
    models = {
        "source-only": (_ABLATION, pooled, [solve]),
        "global model": (_ABLATION, trained.model(), [trained.solution.convergence]),
    }
    for method, (table, changes) in _ADAPTED.items():
        settings = base.model_copy(update=changes)
        own = train(settings.loss, settings.graph_term if settings.alpha else base.graph_term)
        S = sdams.similarities(sources, target, settings.similarity)
        model, solve = sdams.adapt(own, target, S, settings)
        models[method] = table, model, [solve, own.solution.convergence]

    share = min(LABELS // (len(sources) + 1), len(whole.labels) // 2)
    shared = _with_target_labels(whole, share, rng).drawn(LABELS - share, rng)
    untuned = lab.settings.model_copy(update={"sdams": base.model_copy(update={"tune": False})})
    fit = sdams.Sdams().fit(replace(shared.task, settings=untuned))
    yield Result(_TABLE_2, "All-Training", shared.accuracy(fit.domains[name].model))
    for method, (table, model, _) in models.items():
        yield Result(table, method, trial.accuracy(model))
    yield Result("Solves that converged", "All-Training", fit.solves[0].converged)
    for method, (*_, solves) in models.items():
        yield Result("Solves that converged", method, all(each.converged for each in solves))
    if draw:
        return

    parts = {"global": trained.w * trained.scale}
    for source, w_m in zip(sources, trained.w_m, strict=True):
        parts[f"specific to {source.name}"] = w_m * trained.scale
        for key, measure in SIMILARITIES.items():
            yield Result("Domain similarities", key, measure(source, target), source.name)
    _, adapted, _ = models["SDAMS-Log"]
    parts["adapted, specific part"] = adapted.from_sources + adapted.from_target
    for part, weights in parts.items():
        order = np.argsort(-weights)
        for side, top in (("positive", order[:8]), ("negative", order[:-9:-1])):
            words = ", ".join(map(str, trial.task.vocabulary.terms[top].to_list()))
            yield Result("Top words, first draw", f"{part}, {side}", words)


def _with_target_labels(trial: Trial, count: int, rng: np.random.Generator) -> Trial:
    """The trial with `count` test reviews, half of each class, moved to the target as labels."""
    order = rng.permutation(len(trial.labels))
    given = np.concatenate([order[trial.labels[order] == y][: count // 2] for y in (1, -1)])
    rest = np.setdiff1d(order, given)
    target = replace(trial.target, labeled=trial.test[given], labels=trial.labels[given])
    task = replace(trial.task, domains=[*trial.sources, target])
    return Trial(task, trial.test[rest], trial.labels[rest])
