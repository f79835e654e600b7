"""Commands that publish a run."""

from typing import TYPE_CHECKING

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.options import CORPUS, PUBLISHING, READING, STORE, TRAINING, command
from sdams_spark.errors import InputError
from sdams_spark.settings.job import load_settings

if TYPE_CHECKING:
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.workflow.update import Command


@command(STORE, *CORPUS, *TRAINING, *PUBLISHING, *READING)
def run(job: Job) -> None:
    """Refresh, train and write the report, then publish once.

    \b
    Example:
      sdams run --store store --labeled books=books.csv --unlabeled hotels=hotels.jsonl
    """
    _publish_and_tell(job, "run")


@command(STORE, *CORPUS, *PUBLISHING, *READING)
def refresh(job: Job) -> None:
    """Update the stored reviews, and keep the live models.

    \b
    Example:
      sdams refresh --store store --append --unlabeled hotels=reviews/dt=2026-01-01
    """
    _publish_and_tell(job, "refresh")


@command(STORE, *TRAINING, *PUBLISHING, *READING)
def train(job: Job) -> None:
    """Train models on the stored reviews.

    \b
    Example:
      sdams train --store store --method sdams --target hotels
    """
    _publish_and_tell(job, "train")


@command(options.flag("--store", "store", "By default, demo-store.", metavar="DIR"))
def demo(job: Job) -> None:
    """Run the whole job on a small synthetic sample.

    \b
    Example:
      sdams demo --store demo-store
    """
    from sdams_spark import sample

    location = job.settings.store or "demo-store"
    storage = job.storage(location)
    inputs: dict[str, list[str]] = {"labeled": [], "unlabeled": []}
    for domain in sample.DOMAINS:
        storage.write(f"sample/{domain}.csv", sample.as_csv(domain).encode())
        kind = "unlabeled" if domain in sample.UNLABELED else "labeled"
        inputs[kind].append(f"{domain}={location}/sample/{domain}.csv")
    given = job.settings.model_dump(exclude_unset=True) | {"spark": job.settings.spark}
    job = Job(load_settings(None, given | inputs | {"store": location}))
    _publish_and_tell(job, "run")

    click.echo("\nThe same words, in different domains:")
    for domain, text in sample.SENTENCES:
        (result,) = job.models.score(domain, [text])
        assert result is not None
        click.echo(f"  {domain:<12}{result.label}  {result.score:+6.2f}  {text}")
    click.echo("\nThe sample is synthetic: it was made from templates, and measures nothing.")


def _publish_and_tell(job: Job, name: "Command") -> None:
    from sdams_spark.cli.telling import tell_models, tell_refresh
    from sdams_spark.store.store import report_path

    manifest = _publish(job, name)
    if name != "train":
        tell_refresh(manifest.corpus)
    if name != "refresh":
        tell_models(manifest)
    click.echo(f"\nPublished run {manifest.id}.")
    if name == "run":
        click.echo(f"Report: {job.store.name}/{report_path(manifest.id)}")


def _publish(job: Job, name: "Command") -> "Manifest":
    from sdams_spark.corpus.tables import Tables
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.store.attempt import Attempt
    from sdams_spark.workflow.update import Update

    settings, reads = job.settings, name != "train"
    if reads and not settings.labeled and not settings.unlabeled:
        raise InputError("Give the reviews with --labeled DOMAIN=PATH or --unlabeled DOMAIN=PATH.")
    store = job.open_store(create=reads)
    # The attempt starts before Spark does, so that the store records any failure.
    with Attempt(store, name, settings.tag) as attempt:
        readings = []
        if reads:
            readings += open_inputs(job.spark, settings.labeled, labeled=True)
            readings += open_inputs(job.spark, settings.unlabeled, labeled=False)
        return Update(Tables(job.spark, store), attempt, name, settings).publish(readings)
