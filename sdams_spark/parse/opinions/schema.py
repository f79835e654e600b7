"""What the opinion annotator finds in a review. It depends on no model, so it can be stored."""

import pyarrow as pa

VERSION = 2
"""Raise this with any change to what is found; stores then parse their reviews again."""
VERSION_WITHOUT_LAYOUT = 1
"""For models of releases 0.1 and 0.2, whose results stay as they were."""

# Rules and cues that come from a text's layout.
NOTE, LISTED = "note", "listed"
UNDER_PROS, UNDER_CONS, NOT_ASSERTED = "under pros", "under cons", "not asserted"

CANDIDATE = pa.struct(
    {
        "sentence": pa.int32(),
        "position": pa.int32(),  # Of the thing's last word in its sentence.
        "aspect": pa.string(),
        "head": pa.string(),  # The dictionary form of its last word: "life" in "battery life".
        "modifier": pa.string(),  # The word before that in a compound, or nothing.
        "rule": pa.string(),  # How the opinion is tied to it; nothing if the thing is only named.
        "opinion": pa.string(),
        "clause": pa.string(),
        "cues": pa.list_(pa.string()),
    }
)
"""A thing that a review names, with words that may judge it."""
