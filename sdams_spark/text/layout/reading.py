"""Texts as feature spec 3 reads them: only the writer's words, with each passage a sentence."""

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.text.layout.own_words import own_parts
from sdams_spark.text.layout.passages import DISLIKED, LIKED, Passage, Says, passages
from sdams_spark.text.layout.screening import laid_out, non_answers, replaced

_NAMES = {LIKED: "pros", DISLIKED: "cons"}
_LONGER = {"longer": 1.25, "longer+": 1.7, "longer++": 2.4, "longer+++": 3.5}
"""People write more on the side they favour. A side gets each token whose ratio it exceeds."""
_PRAISE = 1.25
"""Even so, complaints take more words than praise."""
_SHORTEST = 20
"""Added to each side's number of characters, so that "pay" against "hours" is a draw."""
_FOR_ITS_SIDE = {"everything": 1.5, "none": -1.5, "only": 1.0} | dict.fromkeys(_LONGER, 0.6)
SIGNS = {
    f"[{name}:{sign}]": side * polarity
    for side, name in _NAMES.items()
    for sign, polarity in _FOR_ITS_SIDE.items()
}
"""Tokens for what the answers under headings amount to, each with its polarity as a seed."""


def as_read(texts: pa.Array) -> tuple[pa.Array, NDArray[np.bool_]]:
    """Plain texts with their layout spelt out, and which of them held others' words.

    A non-answer becomes empty.
    """
    empty = non_answers(texts)
    texts = replaced(texts, empty, [""] * len(empty))
    rows, spelt, has_others_words = laid_out(texts), [], np.zeros(len(texts), bool)
    for row, text in zip(rows, texts.take(rows).to_pylist(), strict=True):
        parts = own_parts(text)
        has_others_words[row] = parts != [(0, len(text))]
        spelt.append(_spelt_out(text, passages(text, parts)))
    return replaced(texts, rows, spelt), has_others_words


def _spelt_out(text: str, found: list[Passage]) -> str:
    said = [text[each.start : each.end] for each in found if each.says is Says.SOMETHING]
    stopped = [words if words[-1] in ".!?" else f"{words} ." for words in said[:-1]]
    signs = (f"[{_NAMES[side]}:{sign}]" for side, sign in _signs(found))
    return " ".join([*stopped, *said[-1:], *signs])


def _signs(found: list[Passage]) -> list[tuple[int, str]]:
    """The side and name of each of the `SIGNS` that a text's passages earn."""
    sizes, signs = Counter[int](), []
    for start, end, side, says in found:
        if says is Says.SOMETHING:
            sizes[side] += end - start
        else:
            signs.append((side, "none" if says is Says.NOTHING else "everything"))
    # Amid prose, the lists are only a part of what the writer has to say.
    if signs or sizes[0] > sizes[LIKED] + sizes[DISLIKED] + _SHORTEST:
        return signs
    weighed = {LIKED: _PRAISE * sizes[LIKED], DISLIKED: sizes[DISLIKED]}
    for side in _NAMES:
        ratio = (weighed[side] + _SHORTEST) / (weighed[-side] + _SHORTEST)
        if sizes[-side]:
            signs += [(side, sign) for sign, least in _LONGER.items() if ratio > least]
        elif sizes[side]:
            signs.append((side, "only"))
    return signs
