"""The `sdams` command. Heavy imports wait until a command runs, so `--help` is quick."""

import logging
import sys
import traceback
from collections.abc import Sequence

import click

from sdams_spark import __version__
from sdams_spark.cli import (
    analysing,
    building,
    evaluating,
    extras,
    inspecting,
    keeping,
    scoring,
    using,
)
from sdams_spark.cli.failures import as_sdams_error
from sdams_spark.cli.interrupts import InterruptibleGroup
from sdams_spark.common.progress import log


@click.group(
    cls=InterruptibleGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="sdams", message="%(prog)s %(version)s")
def sdams() -> None:
    """Readable sentiment models for domains that have no labels.

    \b
    Examples:
      sdams demo
      sdams run --store store --labeled books=books.csv --unlabeled hotels=hotels.csv
      sdams score --store store --input hotels=hotels.csv --output scored
    """


for module in (building, scoring, evaluating, using, analysing, keeping, inspecting, extras):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            sdams.add_command(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its code."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        sdams.main(arguments, "sdams")
    except Exception as error:
        if log.isEnabledFor(logging.DEBUG):
            traceback.print_exc()
        failure = as_sdams_error(error)
        click.echo(f"Error: {failure}", err=True)
        sys.exit(failure.exit_code)
