"""Section 5 of Wu and Huang (2016): Table 2, the similarities, top words, and an ablation."""

from functools import cache

import numpy as np
import pandas as pd

from sdams_spark.experiments.findings import Findings, by_target, dot_plot
from sdams_spark.experiments.trials import LABELS, Lab, Record, with_target_labels
from sdams_spark.learn.sdams import equations
from sdams_spark.learn.sdams.similarity import SIMILARITIES
from sdams_spark.learn.supervised import fit_pooled
from sdams_spark.model.linear import LinearModel

_ADAPTED: dict[str, Record] = {
    "SDAMS-LS": {"loss": "square"},
    "SDAMS-SVM": {"loss": "hinge"},
    "SDAMS-Log": {},
    "plus domain models": {"beta": 0},
    "TermSim": {"similarity": "term"},
    "SentiSim, raw counts": {"similarity": "senti-raw"},
    "printed graph term": {"graph_term": "printed"},
}
_TABLES = {
    "Table 2: accuracy": ["SDAMS-LS", "SDAMS-SVM", "SDAMS-Log", "All-Training"],
    "Similarity measures (SDAMS-Log uses SentiSim)": [
        "TermSim",
        "SentiSim, raw counts",
        "SDAMS-Log",
    ],
    "Ablation (SDAMS-Log adds the graph)": [
        *("source-only", "global model", "plus domain models", "SDAMS-Log", "printed graph term")
    ],
}


def run(lab: Lab) -> Findings:
    records = lab.cases(_draw, lab.draws)
    accuracies, words, similarities = (
        records.dropna(subset=column).dropna(axis=1) for column in ("accuracy", "positive", "senti")
    )
    chosen = {
        title: accuracies.set_index("method").loc[methods].reset_index()
        for title, methods in _TABLES.items()
    }
    tables = {title: by_target(rows) for title, rows in chosen.items()}
    tables["Domain similarities"] = similarities.drop(columns="draw").set_index("target")
    tables["Top words, first draw"] = words.drop(columns="draw").set_index("target")
    tables["Solves"] = pd.DataFrame({"converged": accuracies.groupby("method")["converged"].mean()})
    everything = {"accuracy": accuracies, "top_words": words, "similarities": similarities}
    return Findings(everything, tables, {"Accuracy": dot_plot(accuracies)})


def _draw(lab: Lab, name: str, draw: int) -> list[Record]:
    trial, rng = lab.trial(name), lab.rng("labels", name, draw)
    base = lab.settings.sdams.model_copy(update={"loss": "log"})
    sources = trial.drawn(LABELS, rng)

    @cache
    def train(loss: str, graph_term: str) -> equations.MultiTaskFit:
        return equations.train(
            sources, base.model_copy(update={"loss": loss, "graph_term": graph_term})
        )

    pooled, convergence = fit_pooled(sources, base)
    trained = train("log", base.graph_term)
    models = {
        "source-only": (pooled, convergence.converged),
        "global model": (trained.model(), trained.solution.convergence.converged),
    }
    for method, changes in _ADAPTED.items():
        settings = base.model_copy(update=changes)
        own = train(settings.loss, settings.graph_term if settings.alpha else base.graph_term)
        S = equations.similarities(sources, trial.target, settings.similarity)
        model, convergence = equations.adapt(own, trial.target, S, settings)
        models[method] = model, convergence.converged and own.solution.convergence.converged
    records = [
        {"method": method, "accuracy": trial.accuracy(model), "converged": converged}
        for method, (model, converged) in models.items()
    ]

    share = min(LABELS // (len(sources) + 1), len(trial.labels) // 2)
    shared = with_target_labels(trial, share, rng)
    fit = equations.fit(
        [*trial.drawn(LABELS - share, rng), shared.target], [name], base, lab.settings.seed
    )
    accuracy, converged = shared.accuracy(fit.domains[name].model), fit.solves[0].converged
    records.append({"method": "All-Training", "accuracy": accuracy, "converged": converged})
    if draw:
        return records

    def top_words(title: str, model: LinearModel, specific: bool = False) -> Record:
        weights = model.from_sources + model.from_target if specific else model.weights
        terms, order = trial.task.vocabulary.terms, np.argsort(-weights)
        positive, negative = (map(str, terms[top].to_list()) for top in (order[:8], order[:-9:-1]))
        return {"model": title, "positive": ", ".join(positive), "negative": ", ".join(negative)}

    records.append(top_words("global", trained.model()))
    for source, w_m in zip(sources, trained.w_m, strict=True):
        records.append(
            top_words(f"specific to {source.name}", trained.model(own=w_m), specific=True)
        )
        measures = {key: measure(source, trial.target) for key, measure in SIMILARITIES.items()}
        records.append({"source": source.name, **measures})
    return [*records, top_words("adapted, specific part", models["SDAMS-Log"][0], specific=True)]
