"""A text as passages: the writer's lines and list items, each with the side of its heading."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from sdams_spark.text.layout.own_words import Span
from sdams_spark.text.layout.screening import LONGEST_LABEL, NON_ANSWER, is_all, pattern
from sdams_spark.text.side_headings import DISLIKED_HEADING, LIKED_HEADING

LIKED, DISLIKED = 1, -1
_BULLET = re.compile(
    r"[ \t]*(?:(?:[-*+>–—]+|\(?\d{1,2}[.)]|\([+-]\)|[QA]\d?:)[ \t]+"
    r"|[•·・●○▪■◦‣►➤]\s*|[-*+](?=[^\W\d]))"
)
_PARAGRAPH = re.compile(r"\S(?:[^\r\n]+|(?:\r\n?+|\n)(?![ \t]*[\r\n]))*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LABEL = re.compile(r"\w+(?: \w+){0,2} ?(?::|- )")
_NARROWEST, _WIDEST = 55, 135
"""The columns at which programs wrap prose."""
_LEAD_IN = r"[ \t*_#\[【■•¿-]*(?=\w)"
_LINE_START = re.compile(_LEAD_IN)
_SENTENCE_START = re.compile(rf"[.!?;|。！]{_LEAD_IN}")
_INLINE = re.compile(
    r"[ ](?<![&/] )(?<!and )(?<![Nn]o )(?<![Tt]he )"
    r"(?=(?i:pros|cons|the bad|dislike[ds]) ?:|(?:Cons|CONS) ?[–—-]|Like[ds]:)"
)
_SIGN = re.compile("[:?：】]|[–—-] ")
_END_OF_DENIAL = re.compile(r"[.!;,]|\s-\s| (?=but |except |other than |apart from )|$")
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


def passages(text: str, parts: list[Span]) -> list[Passage]:
    """Those in the text's `own_parts`, without headings and bullets. A non-answer has none."""
    lines = [line for part in parts for line in _unwrapped_lines(text, *part)]
    found = list(_under_headings(text, lines))
    return [] if all(_is_non_answer(text, each) for each in found) else found


def _under_headings(text: str, lines: list[tuple[int, int]]) -> Iterator[Passage]:
    signs = {text[start] for start, _ in lines if _BULLET.match(text, start)}
    by_sign = {"+": LIKED, "-": DISLIKED} if {"+", "-"} <= signs else {}
    has_columns = LIKED_HEADING in text or DISLIKED_HEADING in text
    side, is_first, last_end = 0, False, 0
    for number, (start, end) in enumerate(lines):
        bullet = _BULLET.match(text, start, end)
        if not (has_columns or is_first or bullet) and text.count("\n", last_end, start) > 1:
            side = 0  # A paragraph after the answer.
        sign, last_end = by_sign.get(text[start], 0), end
        at = bullet.end() if bullet else start
        is_last = number == len(lines) - 1
        for before, after, next_side in _headings(text[at:end], at, bool(side), is_last):
            yield from _answer(text, at, before, side or sign, is_first)
            at, side, is_first = after, next_side, True
        yield from _answer(text, at, end, side or sign, is_first)
        is_first &= at == end


def _headings(
    line: str, offset: int, is_on_a_side: bool, is_last: bool
) -> Iterator[tuple[int, int, int]]:
    """Where each heading in a line starts and ends, and its side."""
    openings = [(0, first.end())] if (first := _LINE_START.match(line)) else []
    if is_on_a_side or _SIGN.search(line):
        openings += [(each.start() + 1, each.end()) for each in _SENTENCE_START.finditer(line)]
        openings += [each.span() for each in _INLINE.finditer(line)]
    done = 0
    for before, start in sorted(openings):
        is_likely = (
            is_on_a_side or done or not before or _SIGN.search(line, start, start + LONGEST_LABEL)
        )
        if start < done or not is_likely or not (found := pattern(_HEADING).match(line, start)):
            continue
        side = LIKED if found["liked"] else DISLIKED if found["disliked"] else 0
        if side and found[0][-1].isalpha() and (before or is_last):
            continue  # With no mark at all, a heading has a line to itself, and one after it.
        if "?" in found[0] and before and not (done or is_on_a_side):
            continue  # Amid prose it is rhetorical: "What could be better?"
        done = found.end()
        yield offset + before, offset + done, side


def _answer(text: str, start: int, end: int, side: int, is_first: bool) -> Iterator[Passage]:
    """The words between two headings or line ends. Those right after a heading may deny it."""
    if not (words := text[start:end].strip()):
        return
    start = text.index(words[0], start)
    end, says = start + len(words), Says.SOMETHING
    if side and is_first:
        if is_all(NON_ANSWER, words):
            says = Says.NOTHING
        elif is_all("<everything>", words):
            says = Says.EVERYTHING
        elif pattern("<denial>").match(words) and (stop := _END_OF_DENIAL.search(words)):
            yield Passage(start, start + stop.start(), side, Says.NOTHING)
            yield from _answer(text, start + stop.end(), end, side, is_first=False)
            return
    yield Passage(start, end, side, says)


def _is_non_answer(text: str, passage: Passage) -> bool:
    """Whether it says nothing. Under a heading, "none" does say something, and "N/A" does not."""
    kinds = "<placeholder>?" if passage.side else NON_ANSWER
    return is_all(kinds, text[passage.start : passage.end])


def _unwrapped_lines(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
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
    """Whether the break between two lines only wraps prose."""
    if _BULLET.match(below) or _LABEL.match(below):
        return False
    if is_filled or above[-1] in ",、，はがをにの":
        return True
    last_word = above.rsplit(None, 1)[-1]
    if below[0].islower() or below.startswith("I "):
        is_prose = below[0].islower() and (is_a_sentence or _NARROWEST <= len(above) <= _WIDEST)
        return is_prose or bool(pattern("<dangling>").fullmatch(last_word))
    # A capital starts a new item, unless it is a name's.
    return last_word in ("the", "a", "an", "and", "of", "to", "with", "from", "at", "by", "my")
