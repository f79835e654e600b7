"""The patterns of `markers.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files

LONGEST_NON_ANSWER = 100
"""In bytes."""
AROUND_AN_ANSWER = r"""[\s.,!?_*/"'()\[\]<>~。！–—•-]*"""  # noqa: RUF001


@cache
def expand(template: str) -> str:
    """A pattern in which each `<name>` has become any of the markers of that name."""
    return re.sub(r"(?<!P)<([a-z_]+)>", lambda name: f"(?:{_markers()[name[1]]})", template)


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs need few of them."""
    return re.compile(expand(template), re.IGNORECASE)


def is_all(template: str, words: str) -> bool:
    """Whether the words are that and no more, but for the punctuation around them."""
    if len(words.encode()) > LONGEST_NON_ANSWER:
        return False
    return bool(pattern(f"(?>{AROUND_AN_ANSWER}){template}{AROUND_AN_ANSWER}").fullmatch(words))


@cache
def _markers() -> dict[str, str]:
    lists = tomllib.loads((files(__package__) / "markers.toml").read_text("utf-8"))
    return {name: "|".join(lines.strip().splitlines()) for name, lines in lists.items()}
