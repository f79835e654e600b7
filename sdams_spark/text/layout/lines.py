"""Tells a line break that ends a sentence from one that only wraps prose."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
from collections.abc import Iterator
from itertools import pairwise

from sdams_spark.text.layout.markers import pattern

BULLET = re.compile(
    r"[ \t]*(?:(?:[-*+>–—]+|\(?\d{1,2}[.)]|\([+-]\)|[QA]\d?:)[ \t]+"
    r"|[•·・●○▪■◦‣►➤]\s*|[-*+](?=[^\W\d]))"
)
_PARAGRAPH = re.compile(r"\S(?:[^\r\n]+|(?:\r\n?+|\n)(?![ \t]*[\r\n]))*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LABEL = re.compile(r"\w+(?: \w+){0,2} ?(?::|- )")
_NARROWEST, _WIDEST = 55, 135
"""The columns at which programs wrap prose."""


def unwrapped_lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The start and end of each list item, line, or run of wrapped lines, in part of a text."""
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        lines = list(_LINE.finditer(text, *paragraph.span()))
        widths = [len(line[0]) for line in lines[:-1]] or [0]
        is_filled = len(lines) > 2 and _NARROWEST <= max(widths) <= min(_WIDEST, min(widths) + 15)
        is_a_sentence = lines[0][0][0].isupper() and lines[-1][0][-1] in ".!?"
        first = lines[0].start()
        for above, below in pairwise(lines):
            if not _carries_on(above[0], below[0], is_filled, is_a_sentence):
                yield first, above.end()
                first = below.start()
        yield first, lines[-1].end()


def _carries_on(above: str, below: str, is_filled: bool, is_a_sentence: bool) -> bool:
    if BULLET.match(below) or _LABEL.match(below):
        return False
    if is_filled or above[-1] in ",、，はがをにの":
        return True
    last_word = above.rsplit(None, 1)[-1]
    if below[0].islower() or below.startswith("I "):
        is_prose = below[0].islower() and (is_a_sentence or _NARROWEST <= len(above) <= _WIDEST)
        return is_prose or bool(pattern("<dangling>").fullmatch(last_word))
    # A capital starts a new item, unless it is a name's.
    return last_word in ("the", "a", "an", "and", "of", "to", "with", "from", "at", "by", "my")
