"""What every detector returns, and the cue words that they look for around a candidate."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

Kind = Literal["email", "phone", "card", "bank account", "reference", "name"]

_WORD_OR_STOP = re.compile(r"[^\W\d_]+|[!?\n]|\.(?= [A-Z][a-z])")
_REACH = 60


class Span(NamedTuple):
    """A personal detail, by its characters in a text."""

    start: int
    end: int
    kind: Kind


@cache
def cues(name: str) -> frozenset[str]:
    """A list in `cues.toml`."""
    return frozenset(word.replace("_", " ") for word in _lists()[name].split())


def words_before(text: str, position: int, count: int) -> list[str]:
    """In lower case, the nearest first. The end of a sentence counts as a word."""
    found = _WORD_OR_STOP.findall(text, max(position - _REACH, 0), position)
    return [word.lower() for word in found[: -count - 1 : -1]]


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "cues.toml").read_text("utf-8"))
