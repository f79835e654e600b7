import click

from sdams_spark.cli.flags.options import STORE, command, flag
from sdams_spark.cli.job import Job


@command(STORE, flag("--keep", "keep", "How many runs to keep.", type=int, metavar="N"))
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
        click.echo("Another job is running, so erasure is not complete. Clean again after it.")
    else:
        click.echo(f"Erased the text of {cleaned.erased:,} reviews that no kept run holds.")
    if cleaned.terms:
        click.echo(
            f"The live models lost {cleaned.terms:,} terms that only erased reviews had. "
            f"They are now run {cleaned.kept[-1]}."
        )
