"""The words whose polarity differs most between domains, with the evidence on both sides."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.privacy.masking import mask
from sdams_spark.report.words import SAMPLED_REVIEWS, Words
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.languages import load_language
from sdams_spark.text.terms.term import Kind

_MIN_REVIEWS = 3
_SURE_Z, _SURE_LOG_ODDS = 3.3, 0.7
"""To say that a word changes sides. Thousands are tried, so chance must be remote in both."""
_QUOTE_BYTES, _SEARCHED_REVIEWS = (20, 240), 60


class Use(NamedTuple):
    """A word in one domain: how many sampled reviews have it, and the share that are positive."""

    domain: str
    weight: float
    reviews: int
    share: float
    usual_share: float
    quotes: list[str]


class Difference(NamedTuple):
    word: str
    uses: tuple[Use, Use]
    """Where it is most positive, and where most negative."""
    changes_sides: bool


def differing_words(domains: Mapping[str, Words], count: int) -> list[Difference]:
    """Among domains of one language. Words that clearly change sides come first.

    Next come those whose weights have opposite signs, by the lesser weight, and then the rest, by
    the gap. Weights are standardised, and multiplied by the z-score of the difference between the
    word's log odds ratios in the two samples.
    """
    tables = [_evidence(name, each) for name, each in domains.items() if len(each.sample)]
    if len(tables) < 2:
        return []
    table = pd.concat(tables).sort_values("standard_weight", kind="stable")
    by_word = table.groupby(["language", "word"], sort=False)
    high, low = by_word.last(), by_word.first()
    z = (high["log_odds"] - low["log_odds"]) / np.hypot(high["error"], low["error"])
    gaps = pd.DataFrame({"changes_sides": (high["side"] > 0) & (low["side"] < 0)})
    gaps["opposed"] = np.minimum(high["standard_weight"], -low["standard_weight"]).clip(0) * z
    gaps["apart"] = (high["standard_weight"] - low["standard_weight"]) * z
    chosen = gaps[z > 0].sort_values(list(gaps), ascending=False)[:count]

    def use(word: str, found: pd.Series, side: int) -> Use:
        figures = found[["weight", "reviews", "share", "usual_share"]]
        return Use(found["domain"], *figures, _quotes(word, side, domains[found["domain"]]))  # type: ignore[call-arg]

    return [
        Difference(key[1], (use(key[1], high.loc[key], 1), use(key[1], low.loc[key], -1)), flips)
        for key, flips in chosen["changes_sides"].items()
    ]


def _evidence(name: str, words: Words) -> pd.DataFrame:
    """For each word: its weight, and the log odds ratio that a review with it is positive.

    A review's side is its label or, for want of one, its score without the word in question.
    """
    lexicon, labels = words.lexicon, words.text.labels[:SAMPLED_REVIEWS]
    documents, model = words.documents, lexicon.model
    scores, (rows, columns) = model.scores(documents), (uses := documents.terms.tocoo()).coords
    scores[: len(labels)] = np.where(labels > 0, np.inf, -np.inf)
    own = model.weights[columns] * uses.data / documents.lengths[rows] ** model.length_power
    reviews = documents.uses
    positive = np.bincount(columns, scores[rows] > own, len(reviews))
    others = (np.sum(scores > 0) - positive, np.sum(scores <= 0) - (reviews - positive))
    cells = np.maximum([positive, reviews - positive, *others], 0) + 0.5
    log_odds = np.log(cells[0] * cells[3] / (cells[1] * cells[2]))
    error = np.sqrt((1 / cells).sum(axis=0))
    is_sure = np.abs(log_odds) >= np.maximum(_SURE_Z * error, _SURE_LOG_ODDS)
    table = pd.DataFrame(
        {
            "domain": name,
            "language": lexicon.spec.language,
            "word": lexicon.terms.spellings.to_pandas(),
            "weight": model.weights,
            "log_odds": log_odds,
            "error": error,
            "side": np.sign(log_odds) * (is_sure & (log_odds * model.weights > 0)),
            "reviews": reviews,
            "share": positive / np.maximum(reviews, 1),
            "usual_share": np.mean(scores > 0),
        }
    )
    table = table[(lexicon.terms.kinds == Kind.plain) & (reviews >= _MIN_REVIEWS)]
    is_grammar = table["word"].isin(load_language(lexicon.spec.language).function_words)
    table = table[table["word"].str.isalpha() & ~is_grammar]
    return table.assign(standard_weight=table["weight"] / table["weight"].std())


def _quotes(word: str, side: int, words: Words) -> list[str]:
    """Two clauses with the word, not negated; first, those that the model reads on this side."""
    lexicon, (shortest, longest) = words.lexicon, _QUOTE_BYTES
    reviews = words.sample.filter(pc.match_substring(words.sample, word, ignore_case=True))
    reviews, language = reviews[:_SEARCHED_REVIEWS], lexicon.spec.language
    shown = reviews if words.show_personal_data else mask(reviews, language)
    clauses = pc.unique(split_clauses(shown, language).texts)
    clauses = clauses.filter(pc.match_substring(clauses, word, ignore_case=True))
    fitting = [
        clause
        for clause in clauses.to_pylist()
        if shortest <= len(clause.encode()) <= longest and (word, 0) in lexicon.spec.terms(clause)
    ]
    is_against = lexicon.scores(pa.array(fitting, pa.string())) * side <= 0
    return [fitting[at] for at in np.argsort(is_against, kind="stable")[:2]]
