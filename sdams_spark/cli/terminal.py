"""Lines, tables and JSON on standard output."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click


def echo(text: str = "", err: bool = False) -> None:
    """Users' text may hold control characters, which must not reach the terminal."""
    click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), err=err)


def echo_table(rows: Iterable[Sequence[Any]], headers: Sequence[str]) -> None:
    from tabulate import tabulate

    echo(tabulate(list(rows), headers, disable_numparse=True))


def echo_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))
