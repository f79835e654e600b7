"""Finds what is not the writer's: replies, quoted mail, signatures and e-mail addresses."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.text.layout.screening import LONGEST_LABEL, laid_out, pattern, replaced

Span = tuple[int, int]

_LINE = re.compile(r"\S[^\r\n]*")
_OPENING = re.compile(r"[\r\n.!?)|。！][ \t*_#\[(【>–—-]*(?=\w)")
_END_OF_LABEL = re.compile(r"[:：\r\n\]】–—]|- | ago")
_ADDRESS = re.compile(r"<?(?<![\w.+-])[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}>?", re.I | re.A)
_NAME = r"(?-i:[A-ZÀ-ÞА-Я])[\w.&'’-]*"
_WHEN = r"[ ,(·•–—-]*(?:[^\n:]{0,30}(?:\d|ago\b)[^\n:.!?]{0,20})?[*\])】 ]*"
_REMARK = r"[ \t]*(?!thank|sorry)[a-z]+(?: [a-z]+){0,2}\.?[ \t]*(?:[\r\n]|$)"
"""As in "Support response: very slow", which is the writer's."""
_REPLY = (
    rf"(?:<reply>|<reply_from> (?:the )?{_NAME}(?:,? (?:{_NAME}|&|at|of|the|team)){{0,7}})"
    rf"{_WHEN}(?:[:：](?!{_REMARK})|[\r\n]|(?<=[\]】]))"
    rf"|(?<=\n)the (?:owner|host|seller|developer|business) (?:replied|responded):"
    rf"|(?<=\n)(?!(?:i|we|he|she|they|the)\b)(?:{_NAME}(?: {_NAME}){{0,4}} (?:replied|responded)"
    rf"{_WHEN}|reply|response):(?!{_REMARK})"
    rf"|<reply> ?[–—-] |<reply> [\w ]{{1,15}} ago\b"
)
_NAME_LINE = rf"\s*{_NAME}(?: {_NAME}){{0,3}}[ \t]*(?:[,|\r\n]|$)"
_SIGNATURE = (
    rf"--[ \t]*[\r\n]|<footer>|{_NAME}(?: {_NAME}){{1,3}} \| |"
    rf"<farewell>(?:[ \t,.!]*(?:[\r\n]|$)|,{_NAME_LINE})"
    rf"|(?:<short_farewell>[,!.]?|[-_=]{{2,}}|—+)[ \t]*[\r\n]"
    rf"(?!\s*(?:<liked>|<disliked>|<neutral>)\b){_NAME_LINE}"
)


def own_parts(text: str) -> list[Span]:
    """The start and end of each part of a plain text that is the writer's."""
    parts, start = [], 0
    for left_out, after in (*_others_words(text), (len(text), len(text))):
        if start < left_out:
            parts.append((start, left_out))
        start = max(start, after)
    return parts


def own_words(texts: pa.Array) -> pa.Array:
    """Plain texts with a line break in place of each part that is not the writer's."""
    rows = laid_out(texts)
    own = [[text[a:b] for a, b in own_parts(text)] for text in texts.take(rows).to_pylist()]
    return replaced(texts, rows, list(map("\n".join, own)))


def holds_others_words(texts: pa.Array) -> NDArray[np.bool_]:
    """For each plain text, whether any of it is left out as not the writer's."""
    holds, rows = np.zeros(len(texts), bool), laid_out(texts)
    holds[rows] = [bool(_others_words(text)) for text in texts.take(rows).to_pylist()]
    return holds


def _others_words(text: str) -> list[Span]:
    """The parts of a text to leave out, in order. They may overlap."""
    end, spans = _start_of_reply(text), []
    lines = list(_LINE.finditer(text, 0, end))
    # Some writers use ">" as a bullet. Then any other line is a heading.
    is_a_list = all(line[0][0] == ">" or line[0].rstrip()[-1] == ":" for line in lines)
    is_mail = False
    for number, line in enumerate(lines if len(lines) > 1 else ()):
        start = line.start()
        if header := pattern("<quote>").match(text, start):
            if not text[header.end() :].lstrip().startswith(">"):
                end = start
                break
            spans.append(header.span())  # The writer may go on below the quoted lines.
            is_mail = True
        elif text[start] == ">":
            if is_mail or (line[0].lstrip(">")[:1] in " " and not is_a_list):
                spans.append(line.span())
        elif number and pattern(_SIGNATURE).match(text, start):
            end = start
            break
    if "@" in text:
        spans += [address.span() for address in _ADDRESS.finditer(text, 0, end)]
    return sorted(spans) + ([(end, len(text))] if end < len(text) else [])


def _start_of_reply(text: str) -> int:
    """Exports often lose their line breaks, so a reply or a quoted mail may start any sentence."""
    inline_quote = r"(?-i:On) [^\n]{0,40}\d[^\n]{0,100} wrote ?:(?!\s*[\r\n]\s*>)"
    marker = pattern(f"{_REPLY}|{inline_quote}")
    for opening in _OPENING.finditer(f"\n{text}"):
        start = opening.end() - 1
        has_label = _END_OF_LABEL.search(text, start, start + 2 * LONGEST_LABEL)
        if has_label and marker.match(text, start):
            return opening.start()
    # Google's own wording needs no sentence to end before it.
    return found if (found := text.find("Response from the owner")) >= 0 else len(text)
