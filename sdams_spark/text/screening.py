"""Picks out, before any parse, the sentences that are likely to hold a relation.

How likely a word is to be an adjective comes from the pipeline's own tagger, asked about the word
alone. So new words are covered, and a sentence's fate depends on nothing but its text.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from spacy.language import Language

from sdams_spark.text.adjectives import ADJECTIVE_TAGS
from sdams_spark.text.encoder import Encoder
from sdams_spark.text.features import batches
from sdams_spark.text.grammar import (
    ADDITIONS,
    CONTRASTS,
    DETERMINER_LIKE,
    HEDGES,
    LINKING_VERBS,
    NEGATORS,
    REACH,
)
from sdams_spark.text.tokens import BREAK, Tokens, tokenise

# Frames in which the tagger expects a noun or a verb, so that only a true adjective stands out.
_FRAMES = (("stuff and things", 0), ("Thing is good .", 0))
_ADVERB_FRAME = ("It is really good .", 2)
# The numbers below were chosen on the tuning domains, to keep 98.8% of the full parse's relations.
_MIN_CHANCE = 0.024
_DISTANT = 0.4
"""How much less likely two adjectives are to be related when other words stand between them."""
_SOFTENING = 0.6
"""A frame makes the tagger surer of a word's class than real text bears out."""
_BY_SPELLING = {"-": 0.5, "ly$": 0.25, "ed$": 0.15}
"""The least chance for compounds, adverbs and participles, which count when used as adjectives."""
_NEVER_ADJECTIVES = [*DETERMINER_LIKE, *CONTRASTS, *ADDITIONS, *NEGATORS, *LINKING_VERBS, BREAK]


class SentenceScreen:
    """The filter of the tuned parse."""

    def __init__(self, nlp: Language, encoder: Encoder) -> None:
        tagger = nlp.get_pipe("tagger")
        self._encoder = encoder
        self._tag_scores = tagger.model.get_ref("softmax")  # type: ignore[attr-defined]
        self._tags = np.array(tagger.labels)  # type: ignore[attr-defined]
        self._frames = [(nlp.make_doc(text), slot) for text, slot in (*_FRAMES, _ADVERB_FRAME)]
        self._words = pa.array([], pa.string())
        self._chances = np.empty((0, 2))

    @property
    def words_seen(self) -> int:
        return len(self._words)

    def passes(self, sentences: pa.Array) -> NDArray[np.bool_]:
        """For each sentence, whether to parse it."""
        return self.strengths(sentences) >= _MIN_CHANCE

    def strengths(self, sentences: pa.Array) -> NDArray[np.float64]:
        """The chance that each sentence's likeliest pair of words are related adjectives."""
        tokens = tokenise(pc.replace_substring(sentences, " & ", " and "))
        adjective, adverb = self._word_chances(tokens.words).T
        adjective = adjective.take(tokens.ids)
        is_qualifier = (adverb > 0.3).take(tokens.ids) | _among(tokens, HEDGES | NEGATORS)
        is_conjunction = _among(tokens, ADDITIONS | CONTRASTS | {"or", "as"})
        is_separator = is_conjunction | _among(tokens, {BREAK})
        is_linking = _among(tokens, LINKING_VERBS)

        second = np.flatnonzero(adjective >= _MIN_CHANCE)
        sentence = np.searchsorted(tokens.offsets, second, side="right") - 1
        room = second - tokens.offsets[sentence]
        best = np.zeros(len(second))
        adjacent = np.ones(len(second), bool)
        listed, linked, joined = np.zeros((3, len(second)), bool)
        # Walk left from each likely adjective, noting what has been passed on the way.
        for distance in range(1, REACH + 1):
            at = np.maximum(second - distance, 0)
            distant = (joined & (listed | linked)) | (linked & (distance <= 4))
            closeness = np.where(adjacent, 1, _DISTANT * distant) * (distance <= room)
            best = np.maximum(best, adjective[at] * closeness)
            listed |= adjacent & is_separator[at]
            linked |= adjacent & ~listed & is_linking[at]
            joined |= is_conjunction[at]
            adjacent &= is_separator[at] | is_qualifier[at]

        strengths = np.zeros(len(sentences))
        np.maximum.at(strengths, sentence, best * adjective[second])
        return strengths

    def _word_chances(self, words: pa.Array) -> NDArray[np.float64]:
        """(words, 2): the chance of being an adjective, and of being an adverb."""
        new = words.filter(pc.invert(pc.is_in(words, self._words)))
        if len(new):
            self._words = pa.concat_arrays([self._words, new])
            self._chances = np.concatenate([self._chances, *map(self._ask_tagger, batches(new))])
        return self._chances[pc.index_in(words, self._words).to_numpy()]

    def _ask_tagger(self, words: pa.Array) -> NDArray[np.float64]:
        W, b = (self._tag_scores.get_param(name) for name in "Wb")
        vectors = self._encoder.substitute(words.to_pylist(), self._frames)
        *tagged, as_adverb = (softmax(X @ W.T + b, axis=1) for X in vectors)
        is_adjective = np.isin(self._tags, ADJECTIVE_TAGS)
        log_odds = [logit((chances @ is_adjective).clip(1e-9, 1 - 1e-9)) for chances in tagged]
        adjective = expit(_SOFTENING * np.mean(log_odds, axis=0))
        for pattern, floor in _BY_SPELLING.items():
            is_spelt_so = np.asarray(pc.match_substring_regex(words, pattern))
            adjective = np.maximum(adjective, floor * is_spelt_so)
        adjective[np.asarray(pc.is_in(words, pa.array(_NEVER_ADJECTIVES)))] = 0
        return np.column_stack([adjective, as_adverb @ np.char.startswith(self._tags, "RB")])


def _among(tokens: Tokens, words: frozenset[str] | set[str]) -> NDArray[np.bool_]:
    return tokens.are_among(tuple(words))
