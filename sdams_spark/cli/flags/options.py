"""Flags. Each one sets a key of the config file, so commands see only `Settings`."""

import logging
import tomllib
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, get_args

import click

from sdams_spark.cli.errors import MessageMask
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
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


def inputs_flag(name: str, help: str) -> click.Option:
    return flag(f"--{name}", name, f"{help} Repeats.", multiple=True, metavar="DOMAIN=PATH")


def output_flag(help: str, metavar: str) -> click.Option:
    return flag("--output", "output", help, metavar=metavar)


STORE = flag("--store", "store", "The store: a folder or a URI.", metavar="DIR")
RUN = flag("--run", "run", "Use this published run, not the live one.", metavar="RUN")
DOMAIN = flag("--domain", "domain", "The domain.", metavar="DOMAIN")
SEED = flag("--seed", "seed", "Decides every sample and split.", type=int)
OVERWRITE = switch(
    "--overwrite", "overwrite", "Replace what is at --output, unless it is an input."
)
SHOW_PERSONAL_DATA = switch(
    "--show-personal-data", "show_personal_data", "Do not mask names, addresses and numbers."
)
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


class _Command(click.Command):
    """Left to itself, click keeps only the last value of a flag that is given twice."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        parameters = [copy(each) for each in self.get_params(ctx)]
        single = [each for each in parameters if isinstance(each, click.Option)]
        single = [each for each in single if not each.multiple and not each.is_flag]
        for option in single:
            option.multiple = True
        collecting = click.Command(self.name, params=parameters, add_help_option=False)
        given, _, _ = collecting.make_parser(ctx).parse_args(list(args))
        for option in single:
            if len(values := list(dict.fromkeys(given.get(option.name or "", ())))) > 1:
                raise _given_twice(option.opts[0], *values[:2])
        return super().parse_args(ctx, args)


def command(*parameters: click.Parameter) -> Callable[[Callable[..., None]], click.Command]:
    """A command that is called with its `Job`, and with its own flags and arguments."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def call(
            config: str | None, assignments: tuple[str, ...], verbose: bool, **given: Any
        ) -> None:
            if verbose:
                log.setLevel(logging.DEBUG)
            chosen, passed = list(map(_assignment, assignments)), {}
            for name, value in given.items():
                if name.startswith(_NOT_SETTINGS):
                    passed[name.removeprefix(_NOT_SETTINGS)] = value
                elif value not in (None, ()):
                    chosen.append((name.replace("__", "."), value))
            overrides: dict[str, Any] = {}
            for key, value in chosen:
                if overrides.setdefault(key, value) != value:
                    raise _given_twice(f"The setting {key}", overrides[key], value)
            settings = load_settings(config, overrides)
            click.get_current_context().ensure_object(MessageMask).settings = settings
            function(Job(settings), **passed)

        return click.command(function.__name__, _Command, params=[*parameters, *_COMMON])(call)

    return decorate


def _given_twice(name: str, first: Any, second: Any) -> InputError:
    values = "" if "notify" in name else f", as {first!r} and as {second!r}"  # Its URLs are secret.
    return InputError(f"{name} is given twice{values}. Keep one of them.")


def _assignment(written: str) -> tuple[str, Any]:
    key, equals, value = written.partition("=")
    if not equals:
        raise click.BadParameter(f"'{written}' is not KEY=VALUE.", param_hint="--set")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:  # A string needs no quotes here.
        return key.strip(), value
