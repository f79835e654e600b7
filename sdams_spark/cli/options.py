"""Flags. Each one sets a key of the config file, so commands see only `Settings`."""

import logging
import tomllib
from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from sdams_spark.cli.job import Job
from sdams_spark.progress import log
from sdams_spark.settings.inputs import Format, Quoting
from sdams_spark.settings.job import Decision, OutputFormat, load_settings
from sdams_spark.settings.methods import Method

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


STORE = flag("--store", "store", "The store: a folder or a URI.", metavar="DIR")
RUN = flag("--run", "run", "Use this published run, not the live one.", metavar="RUN")
DOMAIN = flag("--domain", "domain", "The domain.", metavar="DOMAIN")
SEED = flag("--seed", "seed", "Decides every sample and split.", type=int)
JSON = own("--json", "Print JSON.", is_flag=True)
METHOD = flag("--method", "method", "By default, sdams-plus.", type=one_of(Method))
PUBLISHING = [
    switch("--force", "force", "Publish even if a gate objects."),
    flag("--tag", "tag", "A name by which to find this run in `status`.", metavar="TEXT"),
]
CORPUS = [
    inputs("labeled", "Reviews with labels or ratings."),
    inputs("unlabeled", "Reviews whose labels, if any, are ignored."),
    switch("--append", "append", "Add the inputs to the stored reviews, not in place of them."),
]
TRAINING = [
    METHOD,
    flag("--target", "target", "Train only this domain. Repeats.", multiple=True, metavar="DOMAIN"),
    inputs("check", "Labeled reviews on which accuracy must not drop."),
    SEED,
]
APPLYING = [
    switch("--use-global-model", "score.use_global_model", "For domains that have no model."),
    flag("--decision", "score.decision", "By default, balanced.", type=one_of(Decision)),
]
WRITING = [
    flag(
        "--output-format", "score.output_format", "By default, parquet.", type=one_of(OutputFormat)
    ),
    switch("--overwrite", "score.overwrite", "Replace the results in the output folder."),
    flag(
        "--top-terms", "score.top_terms", "Add each row's N strongest terms.", type=int, metavar="N"
    ),
]
READING = [
    flag(
        "--format", "read.format", "By default, from the name and first lines.", type=one_of(Format)
    ),
    flag("--encoding", "read.encoding", "By default, UTF-8.", metavar="NAME"),
    *(
        flag(
            f"--{role}-column",
            f"read.{role}_column",
            f"The column with the {role}.",
            metavar="NAME",
        )
        for role in ("text", "title", "rating", "label")
    ),
    flag("--domain-column", "read.domain_column", "Inputs are then paths alone.", metavar="NAME"),
    switch("--no-title", "read.use_title", "Use the body alone.", value=False),
    flag(
        "--rating-scale",
        "read.rating_scale",
        "By default, 1 5.",
        type=(float, float),
        metavar="LOW HIGH",
    ),
    flag("--positive", "read.positive", "A label value. Repeats.", multiple=True, metavar="VALUE"),
    flag("--negative", "read.negative", "A label value. Repeats.", multiple=True, metavar="VALUE"),
    flag("--quoting", "read.quoting", "How CSV escapes quotes.", type=one_of(Quoting)),
    flag(
        "--column-names",
        "read.column_names",
        "For a CSV or TSV file with no header.",
        metavar="A,B,...",
        type=lambda names: tuple(names.split(",")) if isinstance(names, str) else names,
    ),
    flag(
        "--max-bad-share",
        "read.max_bad_share",
        "Unusable rows allowed: 0.1.",
        type=float,
        metavar="SHARE",
    ),
]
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
