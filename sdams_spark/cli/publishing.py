"""What `run`, `refresh` and `train` share: their flags, and publishing a run."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING

import click

from sdams_spark.cli.flags.options import flag, inputs_flag, switch
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError

if TYPE_CHECKING:
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.workflow.update import Command

PUBLISHING = [
    switch("--force", "force", "Publish even if a gate objects."),
    flag("--tag", "tag", "A name by which to find this run in `status`.", metavar="TEXT"),
]
CORPUS = [
    inputs_flag("labeled", "Reviews with labels or ratings."),
    inputs_flag("unlabeled", "Reviews whose labels, if any, are ignored."),
    switch("--append", "append", "Add the inputs to the stored reviews, not in place of them."),
    switch("--no-graph", "graph", "Parse nothing: quicker, and a little less accurate.", False),
]


def publish_and_tell(job: Job, name: "Command") -> None:
    from sdams_spark.cli.display.runs import tell_models, tell_refresh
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
        from sdams_spark.reviews.readings import open_inputs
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
