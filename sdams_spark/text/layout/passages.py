"""A text as passages: the writer's lines and list items, each with the side of its heading."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sdams_spark.text.layout.lines import BULLET, unwrapped_lines
from sdams_spark.text.layout.markers import AROUND_AN_ANSWER, LONGEST_NON_ANSWER, pattern
from sdams_spark.text.layout.own_words import others_words

LIKED, DISLIKED = 1, -1
_OPENING = re.compile(
    r"(?:^|[.!?;,|][ \t]|[.!。！]|(?<![&/] )(?<!and )(?<![Nn]o )(?<![Tt]he )(?<!/)"
    r"\b(?=(?i:pros|cons) ?:|(?:Cons|CONS) ?-|(?:Disl|L)ike[ds]:))[ \t*_#\[【■•¿-]*(?=\w)"
)
_COLON = r"[ \t*_]*[:：】\]]+-?"
_NO_COLON = r"[ \t*_]*(?:[–—-]+(?=\s|$)|$)"
_HEADING = (
    rf"(?:(?P<disliked><disliked>{_COLON}|<disliked_question> ?[?:]+"
    rf"|(?=<unmistakable>{_NO_COLON})<disliked>{_NO_COLON})"
    rf"|(?P<liked><liked>{_COLON}|<liked_question> ?[?:]+"
    rf"|(?=<unmistakable>{_NO_COLON})<liked>{_NO_COLON})"
    rf"|<neutral>{_COLON}|(?=<neutral>(?:,| (?:i|it|this|an?|the)\b|$)))[ \t*_]*"
)


class Says(Enum):
    SOMETHING = auto()
    NOTHING = auto()
    """ "None", "I can't think of any": under a heading, that there is nothing on that side."""
    EVERYTHING = auto()


class Passage(NamedTuple):
    """`text[start:end]`. No sentence runs from one passage into the next."""

    start: int
    end: int
    side: int = 0
    says: Says = Says.SOMETHING


def passages(text: str) -> list[Passage]:
    """Without others' words, headings and bullets. A text that is a non-answer has none."""
    lines, start = [], 0
    for left_out, after in (*others_words(text), (len(text), len(text))):
        lines += unwrapped_lines(text, start, left_out)
        start = max(start, after)
    found = list(_under_headings(text, lines))
    return [] if all(_is_non_answer(text, each) for each in found) else found


def _under_headings(text: str, lines: list[tuple[int, int]]) -> Iterator[Passage]:
    signs = {text[start] for start, _ in lines if BULLET.match(text, start)}
    by_sign = {"+": LIKED, "-": DISLIKED} if {"+", "-"} <= signs else {}
    side, is_first, was_item, last_end = 0, False, False, 0
    for number, (start, end) in enumerate(lines):
        bullet = BULLET.match(text, start, end)
        if was_item and not bullet and text.count("\n", last_end, start) > 1:
            side = 0  # A paragraph after the list.
        sign, was_item, last_end = by_sign.get(text[start], 0), bool(bullet), end
        at = bullet.end() if bullet else start
        for before, after, next_side in _headings(text, at, end, number == len(lines) - 1):
            if answer := _answer(text, at, before, side or sign, is_first):
                yield answer
            at, side, is_first = after, next_side, True
        if answer := _answer(text, at, end, side or sign, is_first):
            yield answer
            is_first = False


def _headings(text: str, start: int, end: int, is_last: bool) -> Iterator[tuple[int, int, int]]:
    """Where each heading in a line starts and ends, and its side."""
    line, done = text[start:end], 0
    for opening in _OPENING.finditer(line):
        if opening.end() < done or not (found := pattern(_HEADING).match(line, opening.end())):
            continue
        side = LIKED if found["liked"] else DISLIKED if found["disliked"] else 0
        if side and found[0][-1].isalpha() and (opening.start() or is_last):
            continue  # With no mark at all, a heading has a line to itself, and one after it.
        before, done = opening.start() + (line[opening.start()] in ".!?。！"), found.end()
        yield start + before, start + done, side


def _answer(text: str, start: int, end: int, side: int, is_first: bool) -> Passage | None:
    words = text[start:end].strip()
    if not words:
        return None
    start = text.index(words[0], start)
    says = Says.SOMETHING
    if side and is_first:
        if _is_all("(?:<nothing>|<placeholder>)?", words) or pattern("<denial>").match(words):
            says = Says.NOTHING
        elif _is_all("<everything>", words):
            says = Says.EVERYTHING
    return Passage(start, start + len(words), side, says)


def _is_non_answer(text: str, passage: Passage) -> bool:
    """Under a heading, "none" is an answer, but "N/A" is none unless the other side has one."""
    kinds = "<placeholder>?" if passage.side else "(?:<nothing>|<placeholder>)?"
    return _is_all(kinds, text[passage.start : passage.end])


def _is_all(template: str, words: str) -> bool:
    whole = pattern(f"(?>{AROUND_AN_ANSWER}){template}{AROUND_AN_ANSWER}")
    return len(words.encode()) <= LONGEST_NON_ANSWER and bool(whole.fullmatch(words))
