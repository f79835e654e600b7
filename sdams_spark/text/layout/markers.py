"""The patterns of `markers.toml`, and which texts may hold one."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

LONGEST_NON_ANSWER = 100
"""In bytes."""
AROUND_AN_ANSWER = r"""[\s.,!?_*/"'()\[\]<>~。！–—•-]*"""
_FEW_TEXTS = 20
"""Python reads these sooner than RE2 compiles a pattern."""


@cache
def expand(template: str) -> str:
    """A pattern in which each `<name>` has become any of the markers of that name."""
    return re.sub(r"(?<!P)<([a-z_]+)>", lambda name: f"(?:{_markers()[name[1]]})", template)


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs need few of them."""
    return re.compile(expand(template), re.IGNORECASE)


def may_be_laid_out(texts: pa.Array) -> NDArray[np.intp]:
    """The rows that may be more than one passage of prose. Far cheaper than scoring them."""
    if len(texts) <= _FEW_TEXTS:
        return np.flatnonzero(texts.is_valid())
    data, offsets = utf8_bytes(texts)
    own = data[offsets[0] : offsets[-1]]
    # Line ends; ":", "?" and "@" with their neighbours; and the first byte of the full-width ones.
    places = np.flatnonzero((own - np.uint8(58) <= 6) | (own <= 13) | (own == 0xEF))
    has_sign = np.diff(np.searchsorted(places, offsets - offsets[0])) > 0
    has_sign |= np.asarray(pc.match_substring_regex(texts, "P(?:ros|ROS)").fill_null(False))
    signs = (
        r"[^.!?\s][ \t]*[\r\n]\s*\S|[\r\n]\s*(?:[^\pL\s]|<footer>|<quote>|<neutral>)|\w@\w"
        r"|(?:<liked>|<disliked>)[\s*】\]]*[:：]|(?:pros|cons) ?[-–—]|wrote ?:"
        r"|(?:<liked_question>|<disliked_question>) ?[?:]|<reply>|<reply_from>"
    )
    non_answer = f"^{AROUND_AN_ANSWER}(?:<placeholder>|<nothing>)?{AROUND_AN_ANSWER}$"
    is_short = np.diff(offsets) <= LONGEST_NON_ANSWER
    return np.union1d(_matching(texts, has_sign, signs), _matching(texts, is_short, non_answer))


def utf8_bytes(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The array's bytes, not copied, and where each text starts and the last one ends."""
    _, offsets, data = (memoryview(each or bytes(8)).toreadonly() for each in texts.buffers())
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    ends = np.frombuffer(offsets, width, len(texts) + 1, texts.offset * np.dtype(width).itemsize)
    return np.frombuffer(data, np.uint8), ends.astype(np.int64)


def _matching(texts: pa.Array, among: NDArray[np.bool_], template: str) -> NDArray[np.intp]:
    rows = np.flatnonzero(among)
    if not len(rows):
        return rows
    found = pc.match_substring_regex(texts.take(rows), f"(?i){expand(template)}")
    return rows[np.asarray(found.fill_null(False))]


@cache
def _markers() -> dict[str, str]:
    lists = tomllib.loads((files(__package__) / "markers.toml").read_text("utf-8"))
    return {name: "|".join(lines.strip().splitlines()) for name, lines in lists.items()}
