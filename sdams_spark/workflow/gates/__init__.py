"""What stops a finished run from going live. A gate is a function that yields its objections."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import GateError
from sdams_spark.common.progress import log
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.learn.metrics import Metrics
from sdams_spark.scoring.evaluate import evaluate
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import common_language
from sdams_spark.store.manifest import Check
from sdams_spark.workflow.gates import on_models, on_reviews
from sdams_spark.workflow.gates.proposed_run import ProposedRun

_MOST_TOLD = 6


def check_corpus(run: ProposedRun) -> None:
    if run.base:
        _enforce(run, [each for gate in on_reviews.GATES for each in gate(run, run.base)])


def check_models(
    run: ProposedRun, models: RunModels, samples: Sequence[DomainText], check: DataFrame | None
) -> None:
    if check is not None:
        language = common_language(run.settings.check)
        new, old = models.in_language(language), run.live and run.live.in_language(language)
        run.manifest.checks = _run_checks(check, new, old, run.settings.seed)
    _enforce(run, [each for gate in on_models.GATES for each in gate(run, models, samples)])


def _run_checks(
    reviews: DataFrame, new: RunModels, old: RunModels | None, seed: int
) -> dict[str, Check]:
    """Measures the new models and the live ones on `--check`."""
    before = {}
    if old is not None:
        before = evaluate(reviews.where(F.col("domain").isin(list(old.by_domain))), old, seed)
    return {
        name: Check(
            reviews=metrics.reviews,
            accuracy=_accuracy(metrics),
            accuracy_before=_accuracy(before[name].metrics) if name in before else None,
        )
        for name, (metrics, _) in evaluate(reviews, new, seed).items()
    }


def _accuracy(metrics: Metrics) -> float:
    """Balanced, unless the file has one class only."""
    estimate = metrics.estimates["balanced_accuracy"] or metrics.estimates["accuracy"]
    assert estimate is not None
    return estimate.value


def _enforce(run: ProposedRun, objections: Sequence[str]) -> None:
    """Raise on any objection. With `force`, the run records it and goes on."""
    if objections and not run.settings.force:
        told, more = "; ".join(objections[:_MOST_TOLD]), len(objections) - _MOST_TOLD
        told += f"; and {more} more" if more > 0 else ""
        live = f" Run {run.base.id} stays live." if run.base else ""
        raise GateError(f"Not published: {told}.{live} --force overrides this.")
    for objection in objections:
        log.warning("Forced past a gate: %s", objection)
        run.manifest.notes.append(f"Forced past a gate: {objection}.")
