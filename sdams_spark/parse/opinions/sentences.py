"""The sentences in which opinions are sought, with what the text's layout says about each."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdams_spark.parse.sentences import MAX_SENTENCE_CHARS, split_sentences
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.keys import on_one_line
from sdams_spark.text.side_headings import without_side_headings


class Sentence(NamedTuple):
    row: int
    text: str
    side: int = 0
    """That of its heading."""
    unreal: tuple[range, ...] = ()
    """The characters of its questions, conditions, wishes and greetings."""


def sentences_of(texts: pa.Array, reads_layout: bool) -> list[Sentence]:
    """Without layout, as models of releases 0.1 and 0.2 have always had them."""
    if not reads_layout:
        sentences, rows = split_sentences(on_one_line(without_side_headings(texts)))
        return list(map(Sentence, rows.tolist(), sentences.to_pylist()))
    found, written = split_clauses(texts, "en"), texts.cast(pa.large_binary()).to_pylist()
    columns = (found.sentences, found.rows, found.sides, found.starts, found.ends, found.is_unreal)
    sentences = []
    for (_, row, side), own in groupby(np.array(columns).T.tolist(), lambda each: each[:3]):
        clauses = [each[3:] for each in own]
        is_long = clauses[-1][1] - clauses[0][0] > MAX_SENTENCE_CHARS
        for part in [[each] for each in clauses] if is_long else [clauses]:
            sentences.append(_sentence(row, side, written[row], part))
    return sentences


def _sentence(row: int, side: int, text: bytes, clauses: list[list[int]]) -> Sentence:
    def up_to(end: int) -> str:
        return " ".join(text[clauses[0][0] : end].decode().split())

    unreal = (range(len(up_to(a)), len(up_to(b))) for a, b, is_unreal in clauses if is_unreal)
    return Sentence(row, up_to(clauses[-1][1])[:MAX_SENTENCE_CHARS], side, tuple(unreal))
