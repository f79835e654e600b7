"""The `sdams` command."""

import atexit
import gc
import logging
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

import click

from sdams_spark import __version__
from sdams_spark.cli import commands
from sdams_spark.cli.errors import MessageMask, as_sdams_error
from sdams_spark.common.errors import SdamsError
from sdams_spark.common.progress import log

_HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as error:
            message = "Stopped by Ctrl-C; the store is whole, and the command can be run again."
            raise SdamsError(message) from error


@click.group(cls=_Group, context_settings=_HELP)
@click.version_option(__version__, prog_name="sdams", message="%(prog)s %(version)s")
def sdams() -> None:
    """Readable sentiment models for domains that have no labels.

    \b
    Examples:
      sdams demo
      sdams run --store store --labeled books=books.csv --unlabeled hotels=hotels.csv
      sdams score --store store --input hotels=hotels.csv --output scored
    """


for module in iter_modules(commands.__path__):
    for member in vars(import_module(f"{commands.__name__}.{module.name}")).values():
        if isinstance(member, click.Command):
            sdams.add_command(member)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its code."""
    # Collect garbage less often: a job makes few cycles, and it costs a tenth of a small job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    handler.addFilter(masked := MessageMask())
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        sdams.main(arguments, "sdams", obj=masked)
    except Exception as error:
        if log.isEnabledFor(logging.DEBUG):
            traceback.print_exc()
        failure = as_sdams_error(error)
        click.echo(f"Error: {masked(str(failure))}", err=True)
        sys.exit(failure.exit_code)
