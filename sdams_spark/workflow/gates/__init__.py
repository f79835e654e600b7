"""What stops a finished run from going live. A gate is a function that yields its objections."""

from collections.abc import Sequence

from pyspark.sql import DataFrame

from sdams_spark.common.errors import GateError
from sdams_spark.common.progress import log
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.inputs import common_language
from sdams_spark.workflow.gates import on_models, on_reviews
from sdams_spark.workflow.gates.check_file import run_checks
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
        run.manifest.checks = run_checks(check, new, old, run.settings.seed)
    _enforce(run, [each for gate in on_models.GATES for each in gate(run, models, samples)])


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
