"""Makes commands. Each flag sets a key of the config file, so commands see only `Settings`."""

import logging
import tomllib
from collections.abc import Callable, Iterator
from copy import copy
from inspect import cleandoc
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import click

from sdams_spark.cli.errors import MessageMask
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.settings.job import Settings, load_settings
from sdams_spark.text.languages import LANGUAGES

_SETTING = "setting__"
"""Starts the name of a parameter that goes to the settings, and not to the command's function."""


def option(key: str, help: str = "", metavar: str = "", **details: Any) -> click.Option:
    """The flag that sets a dotted key. What is not given here comes from the key's field."""
    section, _, name = key.rpartition(".")
    field = _fields(section)[name]
    kind, extra = field.annotation, field.json_schema_extra or {}
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    help = help or field.description or ""
    if kind is bool:
        name = f"no_{name}" if field.default else name
        details |= {"is_flag": True, "flag_value": not field.default, "type": click.BOOL}
    elif get_origin(kind) is Literal:
        details["type"] = click.Choice(get_args(kind))
        help += f" By default, {field.default}." if field.default else ""
    elif ... in get_args(kind) and "type" not in details:
        details["multiple"], help = True, f"{help} Repeats."
    elif kind in (int, float, tuple[float, float]):
        details["type"] = get_args(kind) or kind
    names = [extra.get("name") or f"--{name.replace('_', '-')}", _SETTING + key.replace(".", "__")]
    details["metavar"] = metavar or extra.get("metavar") or None
    return click.Option(names, help=help, default=None, **details)


def own(name: str, help: str, **details: Any) -> click.Option:
    """A flag that sets no key, and is passed to the command's function."""
    return click.Option([name], help=help, show_default=True, **details)


def _fields(section: str) -> dict[str, Any]:
    return (type(Settings.model_fields[section].default) if section else Settings).model_fields


def _options(keys: str) -> Iterator[click.Option]:
    """The flags of these keys, which spaces separate. `table.*` stands for all that a table has."""
    for key in keys.split():
        if key.endswith(".*"):
            fields = _fields(key.removesuffix(".*")).items()
            yield from (option(key[:-1] + name) for name, each in fields if each.description)
        else:
            yield option(key)


def _split_at_commas(names: str) -> tuple[str, ...]:
    return tuple(names.split(","))


JSON = own("--json", "Print JSON.", is_flag=True)
DATE_ORDER = option("read.date_order", "For dates such as 01/02/2026.")
LANGUAGE = option(
    "read.language", f"That of all rows: {', '.join(LANGUAGES)}. By default, detected.", "CODE"
)
READING = (
    "read.*",
    LANGUAGE,
    option("read.column_names", "For a table with no header.", "A,B,...", type=_split_at_commas),
)
APPLYING = "score.use_global_model score.second_opinion score.neutral score.decision"
_COMMON = [
    click.Option(["--config"], metavar="FILE.toml", help="Settings from a file. Flags win."),
    click.Option(["--set"], multiple=True, metavar="KEY=VALUE", help="Any key of the config file."),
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


def command(*flags: str | click.Parameter) -> Callable[[Callable[..., None]], click.Command]:
    """A command whose function gets a `Job`, and those parameters that set no key.

    A string among `flags` names keys. The docstring is the help, and its `$` lines are examples.
    """
    parameters: list[click.Parameter] = []
    for each in flags:
        parameters += _options(each) if isinstance(each, str) else [each]

    def decorate(function: Callable[..., None]) -> click.Command:
        def call(config: str | None, verbose: bool, **given: Any) -> None:
            if verbose:
                log.setLevel(logging.DEBUG)
            chosen = list(map(_assignment, given.pop("set")))
            for name in [name for name in given if name.startswith(_SETTING)]:
                if (value := given.pop(name)) not in (None, ()):
                    chosen.append((name.removeprefix(_SETTING).replace("__", "."), value))
            overrides: dict[str, Any] = {}
            for key, value in chosen:
                if overrides.setdefault(key, value) != value:
                    raise _given_twice(f"The setting {key}", overrides[key], value)
            settings = load_settings(config, overrides)
            click.get_current_context().ensure_object(MessageMask).settings = settings
            function(Job(settings), **given)

        about, *examples = cleandoc(function.__doc__ or "").split("\n$ ")
        help = "\n  ".join([f"{about}\n\b\nExample:", *examples])  # \b stops click's rewrapping.
        return _Command(function.__name__, None, call, [*parameters, *_COMMON], help)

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
