"""What the report says about words: where their polarity differs, and how it has moved."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.learn.encoding import DomainText
from sdams_spark.learn.lexicon import Lexicon
from sdams_spark.text.features import NEGATIONS
from sdams_spark.text.sentences import split_sentences
from sdams_spark.text.tokens import tokenise

_MIN_COUNT, _HALF_TRUSTED = 15, 100
_MIN_STRENGTH = 0.3
_SEARCHED_REVIEWS = 4000
_SENTENCE_CHARS = (20, 240)


@dataclass(frozen=True)
class Use:
    """A word in one domain."""

    domain: str
    weight: float
    sentences: list[str]


@dataclass(frozen=True)
class Flip:
    word: str
    positive: Use
    negative: Use


def plain_weights(lexicon: Lexicon) -> pd.Series:
    """The weight of each term that is not negated; of a tagged word, its strongest."""
    table = lexicon.as_table().to_pandas()
    if "negated" in table:
        table = table[~table["negated"]]
    strongest_first = table.sort_values("weight", key=abs, ascending=False, kind="stable")
    return strongest_first.drop_duplicates("term").set_index("term")["weight"]


def flipping_words(
    lexicons: Mapping[str, Lexicon],
    weights: Mapping[str, pd.Series],
    texts: Mapping[str, DomainText],
    count: int,
) -> list[Flip]:
    """The common words that are most clearly positive in one domain and negative in another."""
    strengths = pd.DataFrame({name: _strengths(weights[name], texts[name]) for name in lexicons})
    clarity = np.minimum(strengths.max(axis=1), -strengths.min(axis=1)).astype(float)
    words = clarity[clarity > _MIN_STRENGTH].nlargest(count).index
    sides = [(word, strengths.loc[word].idxmax(), strengths.loc[word].idxmin()) for word in words]
    sentences = {name: _sentences(texts[name]) for _, *names in sides for name in names}

    def use(word: str, domain: str) -> Use:
        weight = weights[domain][word]
        return Use(domain, weight, _evidence(word, weight, sentences[domain], lexicons[domain]))

    return [Flip(word, use(word, up), use(word, down)) for word, up, down in sides]


def largest_moves(
    before: pd.Series, after: pd.Series, count: int
) -> list[tuple[str, float, float]]:
    """(term, weight before, weight now) for the terms whose weights changed most."""
    both = pd.DataFrame({"before": before, "after": after}).fillna(0.0)
    moves = (both["after"] - both["before"]).abs()
    return list(both.loc[moves[moves >= 0.005].nlargest(count).index].itertuples(name=None))


def _strengths(weights: pd.Series, text: DomainText) -> pd.Series:
    """Common words' weights in units of their typical size, so that models can be compared."""
    counts = (
        text.words.filter(pc.field("count") >= _MIN_COUNT).to_pandas().set_index("term")["count"]
    )
    # A rare word's weight is often one product's or one character's.
    known = (weights.reindex(counts.index) * counts / (counts + _HALF_TRUSTED)).dropna()
    return known / np.sqrt((known**2).mean())


def _sentences(text: DomainText) -> pa.Array:
    reviews = pa.concat_arrays(
        [text.unlabeled[:_SEARCHED_REVIEWS], text.labeled[:_SEARCHED_REVIEWS]]
    )
    sentences = pc.utf8_trim_whitespace(split_sentences(reviews)[0])
    length, (shortest, longest) = np.asarray(pc.binary_length(sentences)), _SENTENCE_CHARS
    return pc.unique(sentences.filter((length >= shortest) & (length <= longest))).cast(pa.string())


def _evidence(word: str, weight: float, sentences: pa.Array, lexicon: Lexicon) -> list[str]:
    """Two sentences with the word, not negated; first, those that the model reads on its side."""
    found = sentences.filter(pc.match_substring(sentences, word, ignore_case=True))[:500]
    tokens = tokenise(found).to_lists()
    is_plain_use = [word in each and set(NEGATIONS).isdisjoint(each) for each in tokens]
    found = found.filter(pa.array(is_plain_use, pa.bool_()))
    if lexicon.tagger is None:
        found = found.take(np.argsort(lexicon.scores(found) * weight <= 0, kind="stable"))
    return found[:2].to_pylist()
