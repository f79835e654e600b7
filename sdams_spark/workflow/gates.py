"""What stops a finished run from going live. Each gate returns its objections."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import GateError
from sdams_spark.common.progress import log
from sdams_spark.learn.encoding import DomainText
from sdams_spark.learn.metrics import Metrics
from sdams_spark.scoring.evaluate import evaluate
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.gates import Gates
from sdams_spark.settings.job import Settings
from sdams_spark.store.manifest import Check, Corpus, Manifest
from sdams_spark.store.store import Store


@dataclass(frozen=True)
class Candidate:
    """An unpublished run, beside the live one that it would replace."""

    manifest: Manifest
    base: Manifest | None
    live: RunModels | None
    settings: Settings
    store: Store | None = None
    rows: DataFrame | None = None


def check_corpus(run: Candidate) -> None:
    if run.base:
        objections = shrunken_domains(run.base.corpus, run.manifest.corpus, run.settings.gates)
        enforce(objections, run.manifest, run.settings.force)


def check_models(
    run: Candidate, models: RunModels, samples: Sequence[DomainText], check: DataFrame | None
) -> None:
    manifest, settings = run.manifest, run.settings
    if check is not None:
        manifest.checks = run_checks(check, models, run.live, settings.seed)
    objections = unconverged_solves(manifest) + accuracy_drops(manifest, settings.gates)
    enforce(objections, manifest, settings.force)


def enforce(objections: Sequence[str], manifest: Manifest, force: bool) -> None:
    """Raise on any objection. With `force`, the run records it and goes on."""
    if objections and not force:
        live = f" Run {manifest.base} stays live." if manifest.base else ""
        raise GateError(f"Not published: {'; '.join(objections)}.{live} --force overrides this.")
    for objection in objections:
        log.warning("Forced past a gate: %s", objection)
        manifest.notes.append(f"Forced past a gate: {objection}.")


def shrunken_domains(before: Corpus, after: Corpus, gates: Gates) -> list[str]:
    objections = []
    for name, old in before.domains.items():
        reviews = after.domains[name].reviews if name in after.domains else 0
        if old.reviews - reviews > gates.max_shrink * old.reviews:
            change = (
                f"shrank from {old.reviews:,} to {reviews:,} reviews" if reviews else "vanished"
            )
            objections.append(f"the domain {name!r} {change}")
    return objections


def unconverged_solves(manifest: Manifest) -> list[str]:
    return [
        f"the solver did not converge in {solve.iterations:,} iterations ({solve.problem}; "
        "raise sdams.max_iterations)"
        for solve in manifest.solves
        if not solve.converged
    ]


def accuracy_drops(manifest: Manifest, gates: Gates) -> list[str]:
    return [
        f"accuracy on the check file of {name!r} fell from {before:.3f} to {check.accuracy:.3f}"
        for name, check in manifest.checks.items()
        if (before := check.accuracy_before or 0) - check.accuracy > gates.max_accuracy_drop
    ]


def run_checks(
    reviews: DataFrame, new: RunModels, old: RunModels | None, seed: int
) -> dict[str, Check]:
    """The new models and the live ones on the same labeled reviews."""
    before = {}
    if old is not None:
        before = evaluate(reviews.where(F.col("domain").isin(list(old.by_domain))), old, seed)
    return {
        name: Check(
            reviews=metrics.reviews,
            accuracy=_accuracy(metrics),
            accuracy_before=_accuracy(before[name]) if name in before else None,
        )
        for name, metrics in evaluate(reviews, new, seed).items()
    }


def _accuracy(metrics: Metrics) -> float:
    """Balanced, unless the file has one class only."""
    estimate = metrics.estimates["balanced_accuracy"] or metrics.estimates["accuracy"]
    assert estimate is not None
    return estimate.value
