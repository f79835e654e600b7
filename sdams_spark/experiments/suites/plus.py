"""sdams-plus on a dataset's own test reviews: with no labels, the paper's 1,600, and them all."""

from dataclasses import replace

from scipy.special import expit

from sdams_spark.experiments.findings import Findings, by_target, dot_plot
from sdams_spark.experiments.trials import LABELS, Lab, Record, seeds_alone, trained
from sdams_spark.learn.metrics import calibration_error
from sdams_spark.learn.plus.method import SdamsPlus
from sdams_spark.learn.plus.prior import Prior, Recipe

_ABLATIONS = {
    "without the target's text": Recipe(text=0),
    "without the other domains' text": Recipe(source_text=0),
    "without the graph": Recipe(graph=0, graph_nodes=0),
    "without the seeds' own weight": Recipe(seeds=0, unseen_seeds=0),
    "without the labels' own weight": Recipe(labels=0),
}


def run_protocol(lab: Lab) -> Findings:
    drawn, unlabeled = lab.cases(_draw, lab.draws), lab.cases(_no_labels)
    tables = {
        f"Accuracy with {LABELS:,} source labels, and ablation": by_target(drawn),
        "Accuracy from the target's text alone": by_target(unlabeled),
    }
    records = {"accuracy": drawn, "no_labels": unlabeled}
    return Findings(records, tables, {"Ablation": dot_plot(drawn)})


def run_all_labels(lab: Lab) -> Findings:
    records = lab.cases(_all_labels)
    tables = {
        "Accuracy with all source labels": by_target(records),
        "Expected calibration error": by_target(records, "calibration_error"),
        "The middle of the range to expect": by_target(records.dropna(), "expected"),
    }
    return Findings({"accuracy": records}, tables, {"Accuracy": dot_plot(records)})


def _draw(lab: Lab, name: str, draw: int) -> list[Record]:
    trial = lab.trial(name)
    task = trial.with_sources(trial.drawn(LABELS, lab.rng("labels", name, draw)))
    models = {method: trained(task, method).model for method in ("source-only", "sdams-plus")}
    prior = Prior(task)
    for method, recipe in _ABLATIONS.items():
        models[method] = SdamsPlus(recipe).fit_domain(task, prior, trial.target)[0].model
    return [{"method": method, "accuracy": trial.accuracy(models[method])} for method in models]


def _no_labels(lab: Lab, name: str, _draw: int) -> list[Record]:
    trial = lab.trial(name)
    task = trial.with_sources([])
    graphless = replace(task, domains=[replace(trial.target, graph=trial.target.graph[:0])])
    models = {
        "seeds alone": seeds_alone(task),
        "sdams-plus": trained(task, "sdams-plus").model,
        "without the graph": trained(graphless, "sdams-plus").model,
    }
    return [{"method": method, "accuracy": trial.accuracy(models[method])} for method in models]


def _all_labels(lab: Lab, name: str, _draw: int) -> list[Record]:
    trial, records = lab.trial(name), []
    for method in ("source-only", "sdams-plus"):
        fit = trained(trial.task, method)
        probabilities = expit(fit.model.slope * fit.model.scores(trial.test))
        records.append(
            {
                "method": method,
                "accuracy": trial.accuracy(fit.model),
                "calibration_error": calibration_error(probabilities, trial.labels),
                "expected": fit.expected_accuracy and sum(fit.expected_accuracy) / 2,
            }
        )
    return records
