"""Finds proper names by their capital letters, so that models give them no weight."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.specs import FeatureSpec, current_spec

_TEXTS, _CHARS = 8000, 1500
_MIN_USES, _MAX_LOWER_CASE = 3, 0.1


def find_names(corpora: Iterable[pa.Array], code: str) -> set[str]:
    """Words that are nearly always capitalised, and not only for starting a sentence."""
    language = load_language(code)
    if not language.capitals_mark_names:
        return set()
    texts = pa.concat_arrays([each[:_TEXTS].cast(pa.string()) for each in corpora])[:_TEXTS]
    pieces = pc.ascii_split_whitespace(pc.utf8_slice_codeunits(texts, 0, _CHARS)).flatten()
    if len(pieces) < 2:
        return set()
    is_capital = pc.utf8_is_upper(pc.utf8_slice_codeunits(pieces, 0, 1))
    is_open = pc.utf8_is_alpha(pc.utf8_slice_codeunits(pieces, -1))
    # Beside a word of its own sentence: after any, or before another that has a capital.
    after_a_word = pc.and_(is_open[:-1], is_capital[1:])
    before_a_name = pc.and_(after_a_word, pc.and_(is_capital[:-1], pc.not_equal(pieces[1:], "I")))
    tally = partial(_first_words, current_spec(code))
    named = tally(pieces[1:].filter(after_a_word)) + tally(pieces[:-1].filter(before_a_name))
    common = tally(pieces.filter(pc.invert(is_capital)))
    names = {
        word
        for word, uses in named.items()
        if uses >= _MIN_USES and common[word] <= _MAX_LOWER_CASE * uses
    }
    return names - set(language.function_words)


def _first_words(spec: FeatureSpec, pieces: pa.Array) -> Counter[str]:
    """How many of the pieces start with each word."""
    lettered = pieces.filter(pc.utf8_is_alpha(pc.utf8_slice_codeunits(pieces, 0, 1)))
    distinct, uses = (each.to_pylist() for each in pc.value_counts(lettered).flatten())
    counts: Counter[str] = Counter()
    for words, count in zip(spec.split(distinct), uses, strict=True):
        counts.update(dict.fromkeys(words[:1], count))
    return counts
