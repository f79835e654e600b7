"""Replaces each personal detail by its kind, as in "call [phone]".

A `language` is a code such as "de", or None if it is not known. Names and cue words of every
language are always looked for; the code only adds that language's everyday words, which stay.
"""

import re
from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.privacy.gazetteer import gazetteer
from sdams_spark.privacy.identifiers import find_identifiers
from sdams_spark.privacy.people import find_people, is_name
from sdams_spark.privacy.spans import Kind, Span

PLACEHOLDER = rf"\[(?:{'|'.join(get_args(Kind))})\]"
"""Matches what stands for a detail. Python and Arrow read it alike."""

_TOKEN = re.compile(r"\w+(?:['-]\w+)*")


def find_spans(text: str, language: str | None = None) -> list[Span]:
    """In order. Details that overlap become one, of the kind of the first and longest."""
    found = [*find_identifiers(text), *find_people(text, language)]
    spans: list[Span] = []
    for span in sorted(found, key=lambda each: (each.start, -each.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        else:
            spans.append(span)
    return spans


def mask_text(text: str, language: str | None = None) -> str:
    return _replaced(text, find_spans(text, language))


def mask(texts: pa.Array, language: str | None = None, blank: bool = False) -> pa.Array:
    """Nulls stay null. With `blank` a detail becomes a comma, from which nothing is learned."""
    masked = [text and mask_text(text, language) for text in texts.to_pylist()]
    if blank:
        masked = [text and re.sub(PLACEHOLDER, ",", text) for text in masked]
    return pa.array(masked, texts.type)


def mask_with_ranges(
    text: str, ranges: Iterable[Sequence[int]], language: str | None = None
) -> tuple[str, list[tuple[int, int]]]:
    """The masked text, and where each (start, end) range of UTF-8 bytes is in it.

    A range that cuts a detail takes in its whole placeholder.
    """
    spans = find_spans(text, language)
    edits = [
        (len(text[:start].encode()), len(text[:end].encode()), len(kind) + 2)
        for start, end, kind in spans
    ]

    def moved(offset: int, is_end: bool) -> int:
        shift = 0
        for start, end, size in edits:
            if offset <= start:
                break
            if offset < end:
                return start + shift + is_end * size
            shift += size - (end - start)
        return offset + shift

    return _replaced(text, spans), [(moved(a, False), moved(b, True)) for a, b in ranges]


def mask_term(term: str, language: str | None = None) -> str:
    """For a term, keyword or phrase, which has lost its capitals and its context."""
    known = gazetteer(language)
    if term.lower() in known.not_people:
        return term
    return _TOKEN.sub(
        lambda word: "[name]" if is_name(word[0].lower(), known) else word[0],
        _replaced(term, find_spans(term, language)),
    )


def is_personal(terms: Iterable[str] | pa.Array, language: str | None = None) -> NDArray[np.bool_]:
    """For each term, keyword or phrase, whether it holds a personal detail or a placeholder."""
    listed = terms.to_pylist() if isinstance(terms, pa.Array | pa.ChunkedArray) else terms
    return np.array([bool(re.search(PLACEHOLDER, mask_term(t, language))) for t in listed], bool)


def _replaced(text: str, spans: Sequence[Span]) -> str:
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], f"[{kind}]"]
        position = end
    return "".join(pieces) + text[position:]
