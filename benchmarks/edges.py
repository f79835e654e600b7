"""How often the parser's relations agree with polarities learnt from the tuning domains' labels."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.measuring import Bench
from sdams_spark.settings.sections import ParseSettings, Rules
from sdams_spark.text.batching import batches
from sdams_spark.text.markup import plain_text

_NEGATED = r"(n't|\bnot|\bnever|\bno)( (very|as|so|too|that|a|really|the))* [a-z-]+"
_MIN_Z, _MIN_LOG_ODDS = 3, 0.4


def against_labels(bench: Bench) -> dict[str, Any]:
    """Of the relations between single words, only those with two polar words can be judged."""
    reviews = pd.read_parquet(bench.data / "tuning.parquet")
    polarity, texts, figures = _polarities(reviews), plain_text(pa.array(reviews["text"])), {}
    with ProcessPoolExecutor() as processes:
        for rules in ("paper", "precise"):
            parts = processes.map(partial(_relations, rules), batches(texts))
            found = pd.concat(parts, ignore_index=True)
            product = found["term_a"].map(polarity) * found["term_b"].map(polarity)
            is_right = ((product > 0) == found["coherent"]).astype(float).where(product.notna())
            kinds = found["coherent"].map({True: "coherent", False: "opposite"})
            by_kind = {**dict(list(is_right.groupby(kinds))), "all": is_right}
            figures[rules] = {
                kind: {"found": len(own), "judged": int(own.count()), "right": round(own.mean(), 2)}
                for kind, own in by_kind.items()
            }
    return figures


def _polarities(reviews: pd.DataFrame) -> pd.Series:
    """+1 or -1, for each word whose reviews clearly lean one way within their domains."""
    counter = CountVectorizer(binary=True, token_pattern=r"[a-z]+(?:-[a-z]+)*", min_df=10)
    uses = counter.fit_transform(reviews["text"].str.lower().str.replace(_NEGATED, " ", regex=True))
    words = pd.DataFrame({"all": uses.sum(axis=1).A1, "positive": reviews["label"] > 0})
    sums = words.assign(positive=words["all"] * words["positive"]).groupby(reviews["domain"])
    usual = sums["positive"].transform("sum") / sums["all"].transform("sum")
    excess, variance = uses.T @ (words["positive"] - usual), uses.T @ (usual * (1 - usual))
    is_polar = abs(excess) > np.maximum(_MIN_Z * np.sqrt(variance), _MIN_LOG_ODDS * variance)
    return pd.Series(np.sign(excess), counter.get_feature_names_out())[is_polar]


def _relations(rules: Rules, texts: pa.Array) -> pd.DataFrame:
    from sdams_spark.parse.graph.relations import extract_relations

    found = pd.DataFrame(extract_relations(texts, ParseSettings(rules=rules)).flatten().to_pylist())
    return found[~(found["term_a"] + found["term_b"]).str.contains(" ")]
