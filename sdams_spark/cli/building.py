"""Commands that publish a run."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING

import click

from sdams_spark.cli import options
from sdams_spark.cli.analysing import write_insights
from sdams_spark.cli.job import Job
from sdams_spark.cli.model_options import TRAINING
from sdams_spark.cli.options import STORE, command, flag, inputs, switch
from sdams_spark.cli.reading import READING
from sdams_spark.common.errors import InputError
from sdams_spark.settings.job import load_settings

if TYPE_CHECKING:
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.workflow.update import Command

PUBLISHING = [
    switch("--force", "force", "Publish even if a gate objects."),
    flag("--tag", "tag", "A name by which to find this run in `status`.", metavar="TEXT"),
]
CORPUS = [
    inputs("labeled", "Reviews with labels or ratings."),
    inputs("unlabeled", "Reviews whose labels, if any, are ignored."),
    switch("--append", "append", "Add the inputs to the stored reviews, not in place of them."),
    switch("--no-graph", "graph", "Parse nothing: quicker, and a little less accurate.", False),
]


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
    from sdams_spark.cli import sample

    location = job.settings.store or "demo-store"
    storage = job.storage(location)
    files: dict[str, list[str]] = {"labeled": [], "unlabeled": []}
    for domain in sample.DOMAINS:
        storage.write(f"sample/{domain}.csv", sample.as_csv(domain).encode())
        kind = "unlabeled" if domain in sample.UNLABELED else "labeled"
        files[kind].append(f"{domain}={location}/sample/{domain}.csv")
    given = job.settings.model_dump(exclude_unset=True) | {"spark": job.settings.spark}
    job = Job(load_settings(None, given | files | {"store": location}))
    _publish_and_tell(job, "run")

    click.echo("\nThe same words, in different domains:")
    for domain, text in sample.SENTENCES:
        (result,) = job.models.score(domain, [text])
        assert result is not None
        click.echo(f"  {domain:<12}{result.label}  {result.score:+6.2f}  {text}")
    click.echo("\nThe sample is synthetic: it was made from templates, and measures nothing.")

    shown = {
        "store": location,
        "input": [f"kitchen={location}/sample/kitchen.csv"],
        "output": f"{location}/insights",
        "insights": {"by": "shop", "date_column": "date", "period": "month"},
    }
    write_insights(Job(load_settings(None, given | shown)))


def _publish_and_tell(job: Job, name: "Command") -> None:
    from sdams_spark.cli.telling import tell_models
    from sdams_spark.cli.telling_corpus import tell_refresh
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
    from sdams_spark.store.attempt import Attempt

    settings, reads = job.settings, name != "train"
    if reads and not settings.labeled and not settings.unlabeled:
        raise InputError("Give the reviews with --labeled DOMAIN=PATH or --unlabeled DOMAIN=PATH.")
    store = job.open_store(create=reads)
    # The attempt starts before Spark does, so that the store records any failure.
    with Attempt(store, name, settings.tag) as attempt:
        _start_spark_while_importing(job, "sdams_spark.workflow.update")
        from sdams_spark.corpus.warehouse import Warehouse
        from sdams_spark.reviews.rows import open_inputs
        from sdams_spark.workflow.update import Update

        inputs = [(settings.labeled, True), (settings.unlabeled, False)] if reads else []
        # A generator, so that the files are opened while the executors are checked.
        readings = (each for given in inputs for each in open_inputs(job.spark, *given))
        return Update(Warehouse(job.spark, store), attempt, name, settings).publish(readings)


def _start_spark_while_importing(job: Job, module: str) -> None:
    """Each takes seconds."""
    import_module("sdams_spark.spark.session")  # First, so that no two threads import Spark.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(import_module, module)
        _ = job.spark
