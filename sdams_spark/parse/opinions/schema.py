"""What the opinion annotator finds in a review. It depends on no model, so it can be stored."""

from typing import NamedTuple

import pyarrow as pa

VERSION = 2
"""Raise this with any change to what is found; stores then parse their reviews again."""
VERSION_WITHOUT_LAYOUT = 1
"""For models of releases 0.1 and 0.2, whose results stay as they were."""

# Rules and cues that come from a text's layout.
NOTE, LISTED = "note", "listed"
UNDER_PROS, UNDER_CONS, NOT_ASSERTED = "under pros", "under cons", "not asserted"


class Candidate(NamedTuple):
    """A thing that a review names, with words that may judge it."""

    sentence: int
    position: int
    """Of the thing's last word in its sentence."""
    aspect: str
    head: str
    """The dictionary form of its last word: "life" in "battery life"."""
    modifier: str
    """The word before that in a compound, or nothing."""
    rule: str
    """How the opinion is tied to it; nothing if the thing is only named."""
    opinion: str
    clause: str
    cues: list[str]


_TYPES = {
    int: (pa.int32(), "int"),
    str: (pa.string(), "string"),
    list[str]: (pa.list_(pa.string()), "array<string>"),
}
_FIELDS = {name: _TYPES[kind] for name, kind in Candidate.__annotations__.items()}
ARROW_TYPE = pa.list_(pa.struct({name: kind for name, (kind, _) in _FIELDS.items()}))
SPARK_TYPE = f"array<struct<{', '.join(f'{n}: {kind}' for n, (_, kind) in _FIELDS.items())}>>"
