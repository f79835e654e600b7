"""Words that are praise in one domain and blame in another, with evidence on both sides."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.model.lexicon import Lexicon
from sdams_spark.parse.sentences import split_sentences
from sdams_spark.report.words import SAMPLED_REVIEWS, Words
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.term import Kind

_MIN_REVIEWS, _MIN_Z = 15, 3.3
"""Thousands of words are tried in each pair of domains, so chance must be remote in both."""
_MIN_LOG_ODDS = 0.7
"""A word such as "my" leans a little in most domains, and is common enough to do so surely."""
_SENTENCE_BYTES, _SEARCHED_SENTENCES = (20, 240), 60


@dataclass(frozen=True)
class Use:
    """A word in one domain: how many reviews have it, and how many of those are positive."""

    domain: str
    reviews: int
    share: float
    usual_share: float
    sentences: list[str]


def flipping_words(domains: Mapping[str, Words], count: int) -> dict[str, tuple[Use, Use]]:
    """The clearest words, each with its positive use and its negative one."""
    read = {n: each for n, each in domains.items() if len(each.sample) and not each.lexicon.tagger}
    flips: dict[str, tuple[Use, Use]] = {}
    for code in dict.fromkeys(each.lexicon.spec.language for each in read.values()):
        own = {name: each for name, each in read.items() if each.lexicon.spec.language == code}
        flips |= _in_one_language(own, count - len(flips)) if len(own) > 1 else {}
    return flips


def _in_one_language(read: Mapping[str, Words], count: int) -> dict[str, tuple[Use, Use]]:
    leanings = {
        name: _leanings(each.lexicon, each.sample, each.text.labels[:SAMPLED_REVIEWS])
        for name, each in read.items()
    }
    lean = pd.DataFrame({name: each["lean"] for name, each in leanings.items()})
    clarity = np.minimum(lean.max(axis=1), -lean.min(axis=1)).astype(float)

    def use(word: str, domain: str) -> Use:
        found = leanings[domain].loc[word]
        sentences = _examples(word, found["lean"], read[domain].sample, read[domain].lexicon)
        return Use(domain, int(found["reviews"]), found["share"], found["usual_share"], sentences)

    return {
        word: (use(word, lean.loc[word].idxmax()), use(word, lean.loc[word].idxmin()))
        for word in clarity[clarity > 0].nlargest(count).index
    }


def _leanings(lexicon: Lexicon, reviews: pa.Array, labels: np.ndarray) -> pd.DataFrame:
    """The words whose reviews clearly lean the way that their weight does.

    A review's side is its label or, for want of one, its score without the word in question.
    """
    documents, model = lexicon.encode(reviews), lexicon.model
    scores, (rows, columns) = model.scores(documents), (uses := documents.terms.tocoo()).coords
    scores[: len(labels)] = np.where(labels > 0, np.inf, -np.inf)
    own = model.weights[columns] * uses.data / documents.lengths[rows] ** model.length_power
    counts, positive = (
        np.bincount(columns, weights, len(model.weights)) for weights in (None, scores[rows] > own)
    )
    others = (np.sum(scores > 0) - positive, np.sum(scores <= 0) - (counts - positive))
    cells = np.maximum([positive, counts - positive, *others], 0) + 0.5
    log_odds = np.log(cells[0] * cells[3] / (cells[1] * cells[2]))
    lean = log_odds / np.sqrt((1 / cells).sum(axis=0))

    words = lexicon.terms.spellings.to_pandas()
    is_word = (lexicon.terms.kinds != Kind.negated) & words.str.isalpha()
    is_word &= ~words.isin(load_language(lexicon.spec.language).function_words)
    is_clear = (counts >= _MIN_REVIEWS) & (abs(lean) >= _MIN_Z) & (abs(log_odds) >= _MIN_LOG_ODDS)
    table = pd.DataFrame(
        {"lean": lean, "reviews": counts, "share": positive / np.maximum(counts, 1)}, index=words
    )
    table = table[(is_word & is_clear & (lean * model.weights > 0)).to_numpy()]
    return table[~table.index.duplicated()].assign(usual_share=np.mean(scores > 0))


def _examples(word: str, lean: float, reviews: pa.Array, lexicon: Lexicon) -> list[str]:
    """Two sentences with the word, not negated; first, those that the model reads on its side."""
    sentences = split_sentences(reviews.filter(pc.match_substring(reviews, word)))[0]
    sentences = pc.utf8_trim_whitespace(sentences.filter(pc.match_substring(sentences, word)))
    size, (shortest, longest) = np.asarray(pc.binary_length(sentences)), _SENTENCE_BYTES
    fitting = pc.unique(sentences.filter((size >= shortest) & (size <= longest)))
    plain = [
        sentence
        for sentence in fitting[:_SEARCHED_SENTENCES].to_pylist()
        if word in map(str, lexicon.spec.terms(sentence))
    ]
    is_against = lexicon.scores(pa.array(plain, pa.string())) * lean <= 0
    return [plain[at] for at in np.argsort(is_against, kind="stable")[:2]]
