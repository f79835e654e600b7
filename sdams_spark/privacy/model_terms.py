"""Which of a model's terms are personal details, judged by where the reviews use them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.privacy.gazetteer import gazetteer
from sdams_spark.privacy.masking import find_spans, is_personal
from sdams_spark.text.terms.specs import FeatureSpec
from sdams_spark.text.terms.term import Terms
from sdams_spark.text.terms.vocabulary import count_terms

_BYTES_READ = 1_500_000
"""Of each corpus."""
_SHARE_IN_DETAILS = 0.3


def personal_terms(
    terms: Terms, corpora: Iterable[pa.Array], spec: FeatureSpec
) -> NDArray[np.bool_]:
    """For each term, whether it is a personal detail or holds a word that is.

    That is so if many of its uses at the start of the corpora lie within details, or if it is
    masked even with no context. A word that is too rare to be seen there counts as personal if it
    could be: a listed name, a long number, or in English a word that the dictionary lacks.
    """
    texts = [text for corpus in corpora for text in _start_of(corpus).to_pylist()]
    details = [text[a:b] for text in texts for a, b, _ in find_spans(text, spec.language)]
    uses, in_details = _uses(texts, spec), _uses(details, spec)
    found = in_details.index[in_details >= _SHARE_IN_DETAILS * uses.reindex(in_details.index)]

    known, words = gazetteer(spec.language), pd.Index(pc.unique(terms.tokens.values).to_pylist())
    unseen = [
        word
        for word in words.difference(uses.index)
        if known.is_name(word)
        or sum(map(str.isdecimal, word)) > 3
        or (known.is_english and word.isalnum() and known.is_unknown(word))
    ]
    personal = [
        *found.difference(list(known.everyday)),
        *unseen,
        *words[is_personal(words, spec.language)],
    ]
    pairs = pa.array([each for each in found if " " in each], pa.string())
    return terms.holding(personal) | np.asarray(pc.is_in(terms.spellings, pairs))


def _start_of(corpus: pa.Array) -> pa.Array:
    ends = np.cumsum(pc.binary_length(corpus).fill_null(0))
    return corpus[: np.searchsorted(ends, _BYTES_READ) + 1]


def _uses(texts: list[str], spec: FeatureSpec) -> pd.Series:
    """How many of the texts hold each spelling, negated or not."""
    terms, counts = count_terms(spec, [pa.array(texts, pa.string())] if texts else [])
    return pd.Series(counts, pd.Index(terms.spellings.to_pylist(), object)).groupby(level=0).sum()
