"""Matches the patterns of `markers.toml`, and picks out the few texts that are more than prose.

Only these are read line by line in Python. Any other text is one passage, by definition.
"""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.text.batching import utf8_bytes

Rows = NDArray[np.intp]

_LONGEST_NON_ANSWER = 100
"""In bytes."""
_AROUND_AN_ANSWER = r"""[\s.,!?_*/"'()\[\]<>~。！–—•-]*"""
_FEW_TEXTS = 300
"""Python matches so many short texts sooner than RE2 compiles a pattern."""
NON_ANSWER = r"(?:<nothing>|(?:<placeholder>|none)(?:[\s.,\]]+\[?(?:<placeholder>|none))*)?"
"""A title and its text may each be a placeholder."""
_QUESTION = "(?:<liked_question>|<disliked_question>) ?[?:]"
_LINES = (
    r"(?:[^.!?。！？؟\s\")]|[^.!?\")][\")]+)[ \t]*\r?\n\s*\S"
    r"|\n\s*(?:[^A-Za-z\x{c0}-\x{6ff}\x{3041}-\x{d7a3}\s\"]"
    r"|<footer>|<reply>|<unmistakable> ?[–—-]|what )"
)
_LABELS = (
    r"(?:(?:^|[^a-z ]) *(?:<liked>|<disliked>)|pros|cons|like[ds]|<reply>|wrote)[ \t*_]*$",
    "<reply_word>",
)
LONGEST_LABEL = 90


def laid_out(texts: pa.Array) -> Rows:
    """The rows that may hold a list, a heading, or words that are not the writer's."""
    literal = ("P(?:ros|ROS) ?[–—-]", "Response from ", r"@[\w-]+\.[A-Za-z]")
    found = [_holding(texts, each) for each in literal]
    found += [_labelled(texts, sign) for sign in ":：】"]
    for sign, template in (("\n", _LINES), (r"(?i)^\W*(?:what|any|was|qu)", rf"^\W*{_QUESTION}")):
        rows = _holding(texts, sign)
        found.append(rows[_holding(texts.take(rows), f"(?i){expand(template)}")])
    return np.unique(np.concatenate(found))


def non_answers(texts: pa.Array) -> Rows:
    """The rows that are all a placeholder, or a word such as "none"."""
    rows = np.flatnonzero(np.diff(utf8_bytes(texts)[1]) <= _LONGEST_NON_ANSWER)
    if len(rows) > _FEW_TEXTS:
        around = _AROUND_AN_ANSWER.replace(r"\s", r"\s\pZ\v\x1c-\x1f\x85")
        whole = expand(NON_ANSWER).replace(r"\w", r"\S")
        rows = rows[_holding(texts.take(rows), f"(?i)^{around}{whole}{around}$")]
    short = texts.take(rows).to_pylist()
    return rows[np.array([bool(text) and is_all(NON_ANSWER, text) for text in short], bool)]


def replaced(texts: pa.Array, rows: Rows, new: list[str]) -> pa.Array:
    """The texts with a new one in each of these rows."""
    if not len(rows):
        return texts
    is_new = np.isin(np.arange(len(texts)), rows)
    return pc.replace_with_mask(texts, is_new, pa.array(new, texts.type))


def _holding(texts: pa.Array, regex: str) -> Rows:
    """RE2 looks for a pattern's first byte with memchr, if there is only one that it can be."""
    if not len(texts):
        return np.empty(0, np.intp)
    return pc.indices_nonzero(pc.match_substring_regex(texts, regex)).to_numpy().astype(np.intp)


def _labelled(texts: pa.Array, sign: str) -> Rows:
    """The rows in which one of `_LABELS` leads up to a sign. Only those few bytes are read."""
    rows = _holding(texts, sign)
    if not len(rows):
        return rows
    own, spelt = texts.take(rows), sign.encode()
    data, offsets = utf8_bytes(own)
    places = np.flatnonzero(data[: offsets[-1]] == spelt[0])
    for nth, byte in enumerate(spelt[1:], 1):
        places = places[data[places + nth] == byte]
    owners = np.searchsorted(offsets, places, "right") - 1
    starts = np.max([offsets[owners], np.r_[0, places[:-1]], places - LONGEST_LABEL], axis=0)
    cuts = pa.py_buffer(np.column_stack([starts, places]).ravel())
    parts = pa.LargeStringArray.from_buffers(2 * len(places) - 1, cuts, own.buffers()[2])
    labels = parts.take(np.arange(0, len(parts), 2))
    return rows[owners[np.concatenate([_holding(labels, f"(?i){expand(p)}") for p in _LABELS])]]


@cache
def expand(template: str) -> str:
    """A pattern in which each `<name>` has become any of that list in `markers.toml`."""
    return re.sub(r"(?<!P)<([a-z_]+)>", lambda name: f"(?:{_markers()[name[1]]})", template)


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs need few of them."""
    return re.compile(expand(template), re.IGNORECASE)


def is_all(template: str, words: str) -> bool:
    """Whether the words are that and no more, but for the punctuation around them."""
    if len(words.encode()) > _LONGEST_NON_ANSWER:
        return False
    return bool(pattern(f"(?>{_AROUND_AN_ANSWER}){template}{_AROUND_AN_ANSWER}").fullmatch(words))


@cache
def _markers() -> dict[str, str]:
    lists = tomllib.loads((files(__package__) / "markers.toml").read_text("utf-8"))
    return {name: "|".join(lines.strip().splitlines()) for name, lines in lists.items()}
