"""Finds the language of each text, with the Efficient Language Detector."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.languages import LANGUAGES
from sdams_spark.text.layout.own_words import own_words
from sdams_spark.text.side_headings import without_side_headings

_JUDGED_CHARS = 300
_RENAMED = {"ms": "id"}
"""The detector takes Indonesian and Malay for one language."""
# The detector's scores run from 0 to 1.
_HEAD_START = 0.04
"""Of a language that we read over a close relative: Russian over Bulgarian."""
_LEAD_OVER_ENGLISH = 0.1
"""English words and names turn up in every language, and the reverse."""
_LEAD_OF_A_GUESS = 0.25
_FEW_WORDS, _FEW_BYTES = 5, 50
"""Such a text is never kept from the main model, which may well know its emoji or a loanword."""


def detect_languages(texts: pa.Array, expected: Sequence[str] = ()) -> pa.Array:
    """Each plain text's ISO 639-1 code, or null if it is too short or too mixed to tell.

    `expected` has a domain's languages, the main one first. Less evidence will do for those, so
    "Sehr gut" is German where there are German reviews, and makes no language where there are none.
    """
    detect, favoured = _detector(), set(expected or LANGUAGES)

    def language_of(text: str) -> str | None:
        result = detect(text)
        if not result.reliable and len(expected) < 2:
            return None
        if result.language == "en" and result.reliable:
            return "en"
        scores = {_RENAMED.get(code, code): score for code, score in result.scores.items()}
        best = max(scores, key=lambda c: scores[c] + _HEAD_START * (c in favoured), default=None)
        if best and result.reliable and scores[best] - scores.get("en", 0) > _LEAD_OVER_ENGLISH:
            is_short = len(text.split()) < _FEW_WORDS and len(text.encode()) < _FEW_BYTES
            return None if is_short and best not in favoured else best
        if best not in expected or (text.isascii() and len(text.split()) < 2):
            return None
        # A language that is not listed has at most the lowest score, and none in another script.
        main = scores.get(expected[0], min(scores.values()) if text.isascii() else 0)
        return best if scores[best] - main > _LEAD_OF_A_GUESS else None

    starts = pc.utf8_slice_codeunits(texts.fill_null(""), 0, _JUDGED_CHARS)
    own = own_words(without_side_headings(starts))  # A reply is often in another language.
    return pa.array(map(language_of, own.to_pylist()), pa.string(), size=len(texts))


@cache
def _detector() -> Callable[[str], Any]:
    import eldc

    eldc.init()
    detector = eldc.instance()
    detector.set_scores(4)
    return detector.detect_details
