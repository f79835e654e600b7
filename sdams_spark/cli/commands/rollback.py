import click

from sdams_spark.cli.flags.options import STORE, command, flag
from sdams_spark.cli.job import Job


@command(
    STORE,
    flag("--to", "to", "By default, the run that the live one replaced.", metavar="RUN"),
)
def rollback(job: Job) -> None:
    """Make an earlier run live again.

    \b
    Example:
      sdams rollback --store store
    """
    from sdams_spark.store.attempt import Attempt

    with Attempt(job.store, "rollback", None) as attempt:
        click.echo(f"Run {attempt.roll_back(job.settings.to)} is live.")
