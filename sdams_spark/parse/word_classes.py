"""Each word's probability of being an adjective, from the tagger alone, with no context.

The word is tagged in a few fixed sentences, or frames, which works for words that no list has.
The numbers here were chosen on the tuning domains.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from spacy.language import Language

from sdams_spark.parse.grammar import (
    ADDITIONS,
    ADJECTIVE_TAGS,
    CONTRASTS,
    DETERMINER_LIKE,
    LINKING_VERBS,
    NEGATORS,
    PREPOSITIONS,
)
from sdams_spark.parse.tok2vec import Tok2Vec, Vectors
from sdams_spark.text.batching import batches
from sdams_spark.text.terms.tokeniser_1 import BREAK

# Frames in which the tagger expects a noun or a verb, so that only a true adjective stands out.
_FRAMES = (("stuff and things", 0), ("Thing is good .", 0))
_ADVERB_FRAME = ("It is really good .", 2)
_SOFTENING = 0.6
"""Softens the tagger's probabilities, which are more extreme in a frame than in real text."""
_BY_SPELLING = {"-": 0.35, "ly$": 0.07, "ed$": 0.15}
"""The least chance for compounds, adverbs and participles, which count when used as adjectives."""
_AS_PREPOSITION = 0.3
"""The frames have no room for a preposition, so the tagger takes one for an adjective too often."""
_NEVER_ADJECTIVES = [*DETERMINER_LIKE, *CONTRASTS, *ADDITIONS, *NEGATORS, *LINKING_VERBS, BREAK]


class WordClasses:
    """Remembers each word, so the tagger is asked about it only once."""

    def __init__(self, nlp: Language, encoder: Tok2Vec) -> None:
        tagger = nlp.get_pipe("tagger")
        self._encoder = encoder
        self._softmax = tagger.model.get_ref("softmax")  # type: ignore[attr-defined]
        self._tags = np.array(tagger.labels)  # type: ignore[attr-defined]
        self._frames = [(nlp.make_doc(text), slot) for text, slot in (*_FRAMES, _ADVERB_FRAME)]
        self._words = pa.array([], pa.string())
        self._chances = np.empty((0, 2))

    @property
    def words_seen(self) -> int:
        return len(self._words)

    def chances(self, words: pa.Array) -> NDArray[np.float64]:
        """(words, 2): the chance of being an adjective, and of being an adverb."""
        new = words.filter(pc.invert(pc.is_in(words, self._words)))
        if len(new):
            self._words = pa.concat_arrays([self._words, new])
            self._chances = np.concatenate([self._chances, *map(self._ask_tagger, batches(new))])
        return self._chances[pc.index_in(words, self._words).to_numpy()]

    def _ask_tagger(self, words: pa.Array) -> NDArray[np.float64]:
        vectors = self._encoder.substitute(words.to_pylist(), self._frames)
        *tagged, as_adverb = map(self._tag_chances, vectors)
        is_adjective = np.isin(self._tags, ADJECTIVE_TAGS)
        log_odds = [logit((chances @ is_adjective).clip(1e-9, 1 - 1e-9)) for chances in tagged]
        adjective = expit(_SOFTENING * np.mean(log_odds, axis=0))
        for pattern, floor in _BY_SPELLING.items():
            is_spelt_so = np.asarray(pc.match_substring_regex(words, pattern))
            adjective = np.maximum(adjective, floor * is_spelt_so)
        adjective[np.asarray(pc.is_in(words, pa.array(PREPOSITIONS)))] *= _AS_PREPOSITION
        adjective[np.asarray(pc.is_in(words, pa.array(_NEVER_ADJECTIVES)))] = 0
        return np.column_stack([adjective, as_adverb @ np.char.startswith(self._tags, "RB")])

    def _tag_chances(self, vectors: Vectors) -> NDArray[np.float64]:
        W, b = (self._softmax.get_param(name) for name in "Wb")
        # In double precision, the order of BLAS's sums is too faint to tip a word over a threshold.
        return softmax(vectors.astype(float) @ W.T + b, axis=1)
