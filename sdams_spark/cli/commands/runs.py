"""The commands that change a store's runs."""

from typing import Literal

import click

from sdams_spark.cli.flags import READING, command, option
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo
from sdams_spark.common.errors import InputError
from sdams_spark.settings.methods import METHODS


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
