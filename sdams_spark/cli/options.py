"""Flags. Each one sets a key of the config file, so commands see only `Settings`."""

import logging
import tomllib
from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from sdams_spark.cli.job import Job
from sdams_spark.common.progress import log
from sdams_spark.settings.job import load_settings

_NOT_SETTINGS = "argument__"


def flag(name: str, key: str, help: str, **details: Any) -> click.Option:
    """The flag `name`, which sets the dotted `key`."""
    return click.Option([name, key.replace(".", "__")], help=help, default=None, **details)


def switch(name: str, key: str, help: str, value: bool = True) -> click.Option:
    return flag(name, key, help, is_flag=True, flag_value=value, type=click.BOOL)


def own(name: str, help: str, **details: Any) -> click.Option:
    """A flag that is passed to the command, not to the settings."""
    return click.Option([name, _NOT_SETTINGS + name[2:].replace("-", "_")], help=help, **details)


def argument(name: str, metavar: str | None = None, **details: Any) -> click.Argument:
    return click.Argument([_NOT_SETTINGS + name], metavar=metavar or name.upper(), **details)


def one_of(literal: Any) -> click.Choice:
    return click.Choice(get_args(literal))


def inputs(name: str, help: str) -> click.Option:
    return flag(f"--{name}", name, f"{help} Repeats.", multiple=True, metavar="DOMAIN=PATH")


def output(help: str, metavar: str) -> click.Option:
    return flag("--output", "output", help, metavar=metavar)


STORE = flag("--store", "store", "The store: a folder or a URI.", metavar="DIR")
RUN = flag("--run", "run", "Use this published run, not the live one.", metavar="RUN")
DOMAIN = flag("--domain", "domain", "The domain.", metavar="DOMAIN")
SEED = flag("--seed", "seed", "Decides every sample and split.", type=int)
JSON = own("--json", "Print JSON.", is_flag=True)
_COMMON = [
    click.Option(["--config"], metavar="FILE.toml", help="Settings from a file. Flags win."),
    click.Option(
        ["--set", "assignments"],
        multiple=True,
        metavar="KEY=VALUE",
        help="Any key of the config file.",
    ),
    click.Option(["--verbose"], is_flag=True, help="Show the trace of a failure."),
]


def command(*parameters: click.Parameter) -> Callable[[Callable[..., None]], click.Command]:
    """A command that is called with its `Job`, and with its own flags and arguments."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def call(
            config: str | None, assignments: tuple[str, ...], verbose: bool, **given: Any
        ) -> None:
            if verbose:
                log.setLevel(logging.DEBUG)
            overrides, passed = dict(map(_assignment, assignments)), {}
            for name, value in given.items():
                if name.startswith(_NOT_SETTINGS):
                    passed[name.removeprefix(_NOT_SETTINGS)] = value
                elif value not in (None, ()):
                    overrides[name.replace("__", ".")] = value
            function(Job(load_settings(config, overrides)), **passed)

        return click.command(function.__name__, params=[*parameters, *_COMMON])(call)

    return decorate


def _assignment(written: str) -> tuple[str, Any]:
    key, equals, value = written.partition("=")
    if not equals:
        raise click.BadParameter(f"'{written}' is not KEY=VALUE.", param_hint="--set")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:  # A string needs no quotes here.
        return key.strip(), value
