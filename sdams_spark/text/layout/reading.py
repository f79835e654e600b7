"""Texts as feature spec 3 reads them: only the writer's words, with each passage a sentence."""

import pyarrow as pa

from sdams_spark.text.layout.passages import DISLIKED, LIKED, Passage, Says, passages
from sdams_spark.text.layout.screening import laid_out, non_answers, rewritten

SIGNS = {
    "[cons:none]": 1.5,
    "[pros:everything]": 1.5,
    "[pros:only]": 1.0,
    "[pros:longer]": 0.6,
    "[pros:much-longer]": 0.6,
    "[pros:none]": -1.5,
    "[cons:everything]": -1.5,
    "[cons:only]": -1.0,
    "[cons:longer]": -0.6,
    "[cons:much-longer]": -0.6,
}
"""Tokens for what the answers under headings amount to, each with its polarity as a seed."""
_NAMES = {LIKED: "pros", DISLIKED: "cons"}
_LONGER, _MUCH_LONGER = 1.5, 3.0
_SHORTEST = 20
"""Added to each side's number of characters, so that "pay" against "long hours" is a draw."""


def as_read(texts: pa.Array) -> pa.Array:
    """Plain texts with their layout spelt out. A non-answer becomes empty."""
    texts = rewritten(texts, non_answers(texts), lambda _: "")
    return rewritten(texts, laid_out(texts), _spelt_out)


def _spelt_out(text: str) -> str:
    found = passages(text)
    said = [text[each.start : each.end] for each in found if each.says is Says.SOMETHING]
    stopped = [words if words[-1] in ".!?" else f"{words} ." for words in said[:-1]]
    return " ".join([*stopped, *said[-1:], *_signs(found)])


def _signs(found: list[Passage]) -> list[str]:
    sizes, signs = {LIKED: 0, DISLIKED: 0, 0: 0}, []
    for start, end, side, says in found:
        if says is Says.SOMETHING:
            sizes[side] += end - start
        else:
            signs.append(f"[{_NAMES[side]}:{'none' if says is Says.NOTHING else 'everything'}]")
    for side, name in _NAMES.items() if not signs else ():
        ratio = (sizes[side] + _SHORTEST) / (sizes[-side] + _SHORTEST)
        if not sizes[-side] and sizes[side] > sizes[0] / 2:
            signs.append(f"[{name}:only]")
        elif sizes[-side] and ratio > _LONGER:
            signs += [f"[{name}:longer]", f"[{name}:much-longer]"][: 1 + (ratio > _MUCH_LONGER)]
    return signs
