"""What every detector returns, and the cue words that they look for around a candidate."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

Kind = Literal["email", "phone", "card", "bank account", "reference", "name"]


class Span(NamedTuple):
    """A personal detail, by its characters in a text."""

    start: int
    end: int
    kind: Kind


@cache
def cues(name: str) -> frozenset[str]:
    """A list in `cues.toml`, or nothing."""
    return frozenset(word.replace("_", " ") for word in _lists().get(name, "").split())


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "cues.toml").read_text("utf-8"))
