"""The commands that change a store's runs, and `status`, which lists them."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

import click

from sdams_spark.cli.flags import JSON, READING, command, option, own
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json, echo_table
from sdams_spark.common.errors import GateError, InputError
from sdams_spark.model.names import domain_of
from sdams_spark.settings.methods import METHODS

if TYPE_CHECKING:
    from sdams_spark.store.events import EventLog
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.store.store import Store

_HISTORY_LINES = 20
_REQUIRED = "Exit with 3 unless the newest job with this tag was published."


class _Methods(click.Choice):
    """Asks the registry when the flag is read, not when this module is."""

    def __init__(self) -> None:
        self.choices, self.case_sensitive = METHODS.keys(), True  # type: ignore[assignment]


_CORPUS = "labeled unlabeled append graph"
_METHOD = option("method", f"By default, {next(iter(METHODS))}.", type=_Methods())
_TRAINING = _METHOD, "target words themes coded only_given_themes check seed"


@command("store", _CORPUS, *_TRAINING, "force tag show_personal_data", *READING)
def run(job: Job) -> None:
    """Refresh, train and write the report, then publish once.

    $ sdams run --store store --labeled books=books.csv --unlabeled hotels=hotels.jsonl
    """
    publish_and_tell(job, "run")


@command("store", _CORPUS, "force tag", *READING)
def refresh(job: Job) -> None:
    """Update the stored reviews, and keep the live models.

    $ sdams refresh --store store --append --unlabeled hotels=reviews/dt=2026-01-01
    """
    publish_and_tell(job, "refresh")


@command("store", *_TRAINING, "force tag", *READING)
def train(job: Job) -> None:
    """Train models on the stored reviews.

    $ sdams train --store store --method sdams --target hotels
    """
    publish_and_tell(job, "train")


def publish_and_tell(job: Job, name: Literal["run", "refresh", "train"]) -> None:
    from sdams_spark.store.attempt import Attempt
    from sdams_spark.store.store import report_path

    settings, reads = job.settings, name != "train"
    if reads and not settings.labeled and not settings.unlabeled:
        raise InputError("Give the reviews with --labeled DOMAIN=PATH or --unlabeled DOMAIN=PATH.")
    job.store = job.open_store(create=reads)
    # The attempt starts before Spark does, so that the store records any failure.
    with Attempt(job.store, name, settings.tag) as attempt:
        job.start_spark_while_importing("workflow.update", "cli.summaries")
        from sdams_spark.cli.summaries import tell_models, tell_refresh
        from sdams_spark.reviews.readings import open_inputs
        from sdams_spark.workflow.update import Update

        inputs = [(settings.labeled, True), (settings.unlabeled, False)] if reads else []
        # A generator, so that the files are opened while the executors are checked.
        readings = (each for given in inputs for each in open_inputs(job.spark, *given))
        manifest = Update(job.warehouse, attempt, name, settings).publish(readings)
    if reads:
        tell_refresh(manifest.corpus)
    if name != "refresh":
        tell_models(manifest)
    echo(f"\nPublished run {manifest.id}.")
    if name == "run":
        echo(f"Report: {job.store.name}/{report_path(manifest.id)}")


@command("store to")
def rollback(job: Job) -> None:
    """Make an earlier run live again.

    $ sdams rollback --store store
    """
    from sdams_spark.store.attempt import Attempt

    with Attempt(job.store, "rollback", None) as attempt:
        echo(f"Run {attempt.roll_back(job.settings.to)} is live.")


@command("store keep")
def clean(job: Job) -> None:
    """Remove old runs, erase the text of removed reviews, and compact the store.

    $ sdams clean --store store --keep 3
    """
    from sdams_spark.corpus.clean import clean

    keep = job.required("keep")
    cleaned = clean(job.warehouse, keep)
    echo(f"Kept {len(cleaned.kept)} runs, and removed {len(cleaned.removed)}.")
    if cleaned.erased is None:
        echo("Another job is running, so erasure is not complete. Clean again after it.")
    else:
        echo(f"Erased the text of {cleaned.erased:,} reviews that no kept run holds.")
    if cleaned.terms:
        echo(
            f"The live models lost {cleaned.terms:,} terms that only erased reviews had. "
            f"They are now run {cleaned.kept[-1]}."
        )


@command("store run show_personal_data", JSON, own("--require-published", _REQUIRED, metavar="TAG"))
def status(job: Job, json: bool, require_published: str | None) -> None:
    """Show the live run, each domain's reviews and model, and the history.

    $ sdams status --store store --json
    """
    events = job.store.events()
    history, manifest = events.history(), None
    if events.current or job.settings.run:
        job.store.verify(manifest := job.manifest)
    report = _report_of(job.store, events, manifest)
    if json:
        summary = _summary(manifest, job.settings.show_personal_data)
        echo_json(summary | {"report": report, "history": list(map(asdict, history))})
    else:
        _tell_run(manifest, report)
        newest_lines = history[:_HISTORY_LINES]
        rows = ([h.id, h.command, h.outcome, h.tag or "", h.detail[:100]] for h in newest_lines)
        echo_table(rows, ["history", "command", "outcome", "tag", "detail"])
    if (tag := require_published) is not None:
        if not (newest := next((line for line in history if line.tag == tag), None)):
            raise GateError(f"No job with the tag {tag!r} has reached the store.")
        if newest.outcome != "published":
            raise GateError(
                f"Job {newest.id}, the newest with the tag {tag!r}, is not published: its state is "
                f"'{newest.outcome}'. {newest.detail}".strip()
            )


def _summary(manifest: "Manifest | None", is_shown: bool) -> dict[str, Any]:
    if manifest is None:
        return {"run": None, "domains": {}, "last_refresh": None}
    models = {
        name: (record if is_shown else record.masked()).model_dump()
        for name, record in manifest.models.items()
    }

    def by_language(domain: str) -> dict[str, Any]:
        return {each["language"]: each for n, each in models.items() if domain_of(n) == domain}

    return {
        "run": manifest.id,
        "domains": {
            name: domain.model_dump() | {"model": models.get(name), "models": by_language(name)}
            for name, domain in manifest.corpus.domains.items()
        },
        "last_refresh": manifest.corpus.refresh.model_dump(),
    }


def _report_of(store: "Store", events: "EventLog", manifest: "Manifest | None") -> str | None:
    """The report on these models: a `refresh` writes none, but keeps its base's models."""
    from sdams_spark.store.store import report_path

    while manifest and manifest.command == "refresh" and manifest.base in events.published:
        manifest = store.read_manifest(manifest.base or "")
    is_written = manifest is not None and manifest.command == "run"
    return f"{store.name}/{report_path(manifest.id)}" if manifest and is_written else None


def _tell_run(manifest: "Manifest | None", report: str | None) -> None:
    from sdams_spark.cli.summaries import tell_domains

    if manifest is None:
        echo("No run has been published yet.\n")
        return
    echo(f"Run {manifest.id}.\n")
    tell_domains(manifest.corpus, manifest.models)
    echo()
    if any(record.expected_accuracy for record in manifest.models.values()):
        echo("Accuracy is balanced: the mean of that on positive and on negative reviews.")
    if others := [name for name in manifest.models if name not in manifest.corpus.parts]:
        echo(f"These have a model, but no stored reviews: {', '.join(others)}.")
    echo(f"Report: {report or 'none for this run; `sdams report` writes one.'}\n")
