"""Replaces each personal detail by its kind, as in "call [phone]".

A `language` is a code such as "de", or None if it is not known. Names and cue words of every
language are always looked for; the code only adds that language's everyday words, which stay.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import get_args
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.privacy.gazetteer import gazetteer
from sdams_spark.privacy.identifiers import Kind, Span, find_identifiers
from sdams_spark.privacy.people import find_people

PLACEHOLDER = rf"\[(?:{'|'.join(get_args(Kind))})\]"
"""Matches what stands for a detail. Python and Arrow read it alike."""

_TOKEN = re.compile(r"\w+(?:['-]\w+)*")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_NOT_ONLY_WORDS = re.compile(r"[\d@.]| dot ")
_CODE = re.compile(r"\b(?=\w*\d)[a-z\d]{6}\b")


def find_spans(text: str, language: str | None = None) -> list[Span]:
    """In order, and without overlaps."""
    return _merged([*find_identifiers(text), *find_people(text, language)])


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


@lru_cache(maxsize=2**16)
def mask_term(term: str, language: str | None = None) -> str:
    """For a term, keyword or phrase, which has lost its capitals and its context."""
    known = gazetteer(language)
    if term.lower() in known.not_people:
        return term
    spans = list[Span]()
    if _NOT_ONLY_WORDS.search(term):
        spans += find_identifiers(_CODE.sub(lambda code: code[0].upper(), term))
    if not term.islower():
        spans += find_people(term, language)
    first = None
    for match in _TOKEN.finditer(term):
        word = match[0].lower()
        is_surname = known.is_name(word) or (known.is_english and known.is_unknown(word))
        if first and first.end() + 1 == match.start() and is_surname:
            spans.append(Span(first.start(), match.end(), "name"))
        elif known.is_only_a_name(word):
            spans.append(Span(*match.span(), "name"))
        first = match if word in known.given and known.is_only_a_name(word) else None
    return _replaced(term, _merged(spans))


def mask_from(text: str, phrases: Iterable[str], language: str | None = None) -> list[str]:
    """For words and phrases that were taken from a text, which tells what they were there."""
    known = gazetteer(language)
    kinds = {
        word: f"[{kind}]"
        for start, end, kind in find_spans(text, language)
        for word in _WORD.findall(normalize("NFKC", text[start:end]).lower())
        if word not in known.function_words
    }
    masked = (_WORD.sub(lambda word: kinds.get(word[0].lower(), word[0]), p) for p in phrases)
    return [re.sub(rf"({PLACEHOLDER})(?:\W?\1)+", r"\1", phrase) for phrase in masked]


def mask_terms(terms: pa.Array, language: str | None = None) -> pa.Array:
    """`mask_term` for each. Nulls stay null."""
    distinct = pc.unique(terms)
    masked = [term and mask_term(term, language) for term in distinct.to_pylist()]
    return pa.array(masked, terms.type).take(pc.index_in(terms, distinct))


def is_personal(terms: Iterable[str] | pa.Array, language: str | None = None) -> NDArray[np.bool_]:
    """For each term, keyword or phrase, whether it holds a personal detail or a placeholder."""
    listed = terms.to_pylist() if isinstance(terms, pa.Array | pa.ChunkedArray) else terms
    return np.array([bool(re.search(PLACEHOLDER, mask_term(t, language))) for t in listed], bool)


def _merged(found: Iterable[Span]) -> list[Span]:
    """Details that overlap become one, of the kind of the first and longest."""
    spans: list[Span] = []
    for span in sorted(found, key=lambda each: (each.start, -each.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(span.end, spans[-1].end))
        else:
            spans.append(span)
    return spans


def _replaced(text: str, spans: Sequence[Span]) -> str:
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], f"[{kind}]"]
        position = end
    return "".join(pieces) + text[position:]
