"""Commands that look after a store."""

from dataclasses import asdict
from json import dumps
from typing import Any

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.options import JSON, RUN, STORE, command

_HISTORY_LINES = 20


@command(STORE, RUN, JSON)
def status(job: Job, json: bool) -> None:
    """Show the live run, each domain's size and drift, and the history.

    \b
    Example:
      sdams status --store store --json
    """
    from sdams_spark.cli.telling_corpus import tell_domains
    from sdams_spark.cli.terminal import echo, echo_table

    log = job.store.events()
    history, manifest = log.history(), job.manifest if log.current or job.settings.run else None
    summary: dict[str, Any] = {"run": None, "domains": {}, "last_refresh": None}
    if manifest:
        job.store.verify(manifest)
        models = {name: record.model_dump() for name, record in manifest.models.items()}
        summary = {
            "run": manifest.id,
            "domains": {
                name: domain.model_dump() | {"model": models.get(name)}
                for name, domain in manifest.corpus.domains.items()
            },
            "last_refresh": manifest.corpus.refresh.model_dump(),
        }
    if json:
        click.echo(dumps(summary | {"history": list(map(asdict, history))}, indent=2))
        return

    if manifest:
        methods = ", ".join(f"{name} ({each.method})" for name, each in manifest.models.items())
        echo(f"Run {manifest.id}. Models: {methods or 'none yet'}.\n")
        tell_domains(manifest.corpus)
    else:
        echo("No run has been published yet.")
    echo()
    rows = [
        [h.id, h.command, h.outcome, h.tag or "", h.detail[:100]] for h in history[:_HISTORY_LINES]
    ]
    echo_table(rows, ["history", "command", "outcome", "tag", "detail"])


@command(
    STORE, options.flag("--to", "to", "By default, the run before the live one.", metavar="RUN")
)
def rollback(job: Job) -> None:
    """Make an earlier run live again.

    \b
    Example:
      sdams rollback --store store
    """
    click.echo(f"Run {job.store.roll_back(job.settings.to)} is live.")


@command(STORE, options.flag("--keep", "keep", "How many runs to keep.", type=int, metavar="N"))
def clean(job: Job) -> None:
    """Remove old runs, erase the text of removed reviews, and compact the store.

    \b
    Example:
      sdams clean --store store --keep 3
    """
    from sdams_spark.corpus.clean import clean
    from sdams_spark.corpus.warehouse import Warehouse

    keep, store = job.required("keep"), job.store
    cleaned = clean(Warehouse(job.spark, store), keep)
    click.echo(f"Kept {len(cleaned.kept)} runs, and removed {len(cleaned.removed)}.")
    if cleaned.erased is None:
        click.echo(
            "Another job is running, so no review was erased. Clean again when it has ended."
        )
    else:
        click.echo(f"Erased the text of {cleaned.erased:,} reviews that no kept run holds.")
