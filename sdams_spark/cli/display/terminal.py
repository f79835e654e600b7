"""Lines and tables on standard output."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
from tabulate import tabulate


def echo(text: str = "") -> None:
    """Users' text may hold control characters, which must not reach the terminal."""
    click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text))


def echo_table(rows: Iterable[Sequence[Any]], headers: Sequence[str]) -> None:
    echo(tabulate(list(rows), headers, disable_numparse=True))
