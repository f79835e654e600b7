"""sdams-plus on a dataset's own test reviews: with the paper's 1,600 labels, and with them all."""

from dataclasses import replace

from sdams_spark.experiments.findings import Findings, by_target, dot_plot
from sdams_spark.experiments.trials import LABELS, Lab, Record, with_target_labels
from sdams_spark.learn import plus
from sdams_spark.learn.metrics import calibration_error
from sdams_spark.learn.supervised import fit_pooled

_ABLATIONS = {
    "without the target's text": {"target_text": 0},
    "without the sources' text": {"source_text": 0},
    "without the graph": {"graph": 0},
    "without similarities": {"similarity": 0},
    "without fading": {"fading": 0},
    "without naive Bayes": {"naive_bayes": 0},
    "without the correction": {"correction": False},
    "without centring": {"centring": False},
}
_TARGET_LABELS = (20, 100, 400)


def run_protocol(lab: Lab) -> Findings:
    records = lab.cases(_draw, lab.draws)
    ablation = records[records["labels"].isna()].drop(columns="labels")
    labeled = records.dropna(subset="labels").astype({"labels": int})
    tables = {
        f"Accuracy with {LABELS:,} source labels, and ablation": by_target(ablation),
        "Gain from labels of the target, on its other reviews": by_target(
            labeled, "gain", "labels"
        ),
    }
    return Findings({"accuracy": records}, tables, {"Ablation": dot_plot(ablation)})


def run_all_labels(lab: Lab) -> Findings:
    records = lab.cases(_all_labels)
    tables = {
        "Accuracy with all source labels": by_target(records),
        "Expected calibration error": by_target(records, "calibration_error"),
    }
    return Findings({"accuracy": records}, tables, {"Accuracy": dot_plot(records)})


def _draw(lab: Lab, name: str, draw: int) -> list[Record]:
    task, rng, settings = lab.task(name), lab.rng("labels", name, draw), lab.settings.sdams
    teachers = plus.Teachers(task.drawn(LABELS, rng), settings)
    adapted = plus.adapt(teachers, task.target).model
    models = {"source-only": teachers.pooled, "sdams-plus": adapted}
    for method, changes in _ABLATIONS.items():
        models[method] = plus.adapt(teachers, task.target, replace(plus.RECIPE, **changes)).model  # type: ignore[arg-type]
    records: list[Record] = [{"method": m, "accuracy": task.accuracy(models[m])} for m in models]

    count = _TARGET_LABELS[draw % len(_TARGET_LABELS)]
    given = with_target_labels(task, min(count, len(task.labels) // 2), rng)
    model = plus.adapt(
        plus.Teachers([*teachers.sources, given.target], settings), given.target
    ).model
    return [*records, {"labels": count, "gain": given.accuracy(model) - given.accuracy(adapted)}]


def _all_labels(lab: Lab, name: str, _draw: int) -> list[Record]:
    task, settings = lab.task(name), lab.settings
    fit = plus.fit([*task.sources, task.target], [name], settings.sdams, settings.seed)
    models = {
        "source-only": fit_pooled(task.sources, settings.sdams)[0],
        "sdams-plus": fit.domains[name].model,
    }
    return [
        {
            "method": method,
            "accuracy": task.accuracy(model),
            "calibration_error": calibration_error(
                model.probabilities(model.scores(task.test)), task.labels
            ),
        }
        for method, model in models.items()
    ]
