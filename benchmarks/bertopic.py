"""Our found themes against BERTopic's topics, on the same rows and with the same encoder."""

import re
import sys
import time
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from threadpoolctl import threadpool_limits

from benchmarks.measuring import Bench
from benchmarks.themes import REPORTED, CodedSet, f1, found_in, learn, mapped_f1
from sdams_spark.settings.sections import DEFAULT_ENCODER
from sdams_spark.themes import encoder

_TOPICS, _TOP = 40, 10
_TOKENS = 256
"""What sentence-transformers lets this model read. Our own limit suits clauses, not reviews."""
_UNITS = ("reviews", "sentences")
_CLUSTERERS = ("HDBSCAN", "k-means")


class Documents:
    """Whole reviews or their sentences, each with its review's row and its vector."""

    def __init__(self, texts: Sequence[str], unit: str) -> None:
        with patch.object(encoder, "_MAX_TOKENS", _TOKENS):
            encode = encoder._opened.__wrapped__(DEFAULT_ENCODER)
        parts = pd.Series(texts)
        if unit == "sentences":
            parts = parts.map(lambda text: re.split(r"(?<=[.!?])\s+|\n+", text.strip())).explode()
        self.reviews, self.rows, self.texts = len(texts), parts.index.to_numpy(), parts.to_numpy()
        self.vectors = encode(list(self.texts))

    def topics(self, rows: Sequence[int], clusterer: str, seed: int = 0) -> pd.DataFrame:
        """Learn from `rows`, and return whether each review has each topic.

        HDBSCAN is BERTopic's default. Its topics are merged down to 40, and its outliers go to the
        nearest topic. k-means is BERTopic's documented way to have no outliers. The stop words
        only keep "the" out of the names; a topic is named by its first word.
        """
        from bertopic import BERTopic
        from umap import UMAP

        options: dict[str, Any] = {"nr_topics": _TOPICS + 1}  # The outliers count as one.
        if clusterer == "k-means":
            options = {"hdbscan_model": KMeans(_TOPICS, random_state=seed)}
        model = BERTopic(
            umap_model=UMAP(15, 5, metric="cosine", min_dist=0.0, random_state=seed, n_jobs=1),
            vectorizer_model=CountVectorizer(stop_words="english"),
            **options,
        )
        taught, topics = np.isin(self.rows, rows), np.zeros(len(self.rows), int)
        topics[taught] = model.fit_transform(list(self.texts[taught]), self.vectors[taught])[0]
        topics[~taught] = model.transform(list(self.texts[~taught]), self.vectors[~taught])[0]
        if -1 in model.topics_:
            topics = model.reduce_outliers(
                list(self.texts), list(topics), strategy="embeddings", embeddings=self.vectors
            )
        names = [model.get_topic(topic)[0][0] for topic in range(max(model.topics_) + 1)]
        has = np.zeros((self.reviews, len(names) + 1), bool)
        has[self.rows, topics] = True  # If an outlier is left, its -1 is the spare last column.
        return pd.DataFrame(has[:, :-1], columns=names)


def against_found_themes(bench: Bench) -> dict[str, Any]:
    """Mapped F1, and CPU seconds to learn and to read every row; then each side's stability."""
    sets = {name: CodedSet.of(bench.data, name) for name in REPORTED}
    figures: dict[str, dict[str, float]] = {name: {} for name in sets}
    documents, found = {}, {}

    def note(name: str, figure: str, value: float) -> None:
        figures[name][figure] = value
        print(name, figure, round(value, 3), file=sys.stderr, flush=True)

    with threadpool_limits(1):  # Idle threads spin, which would count as CPU time.
        _compile_both(sets["tv"].texts)
        for name, own in sets.items():
            start = time.process_time()
            found[name, "sdams"] = found_in(own.found, own.texts)
            note(name, "sdams: CPU seconds", time.process_time() - start)
            note(name, "sdams: F1", mapped_f1(own, found[name, "sdams"]))
            for unit in _UNITS:
                start = time.process_time()
                documents[name, unit] = Documents(own.texts, unit)
                encoding = time.process_time() - start
                for way in _CLUSTERERS:
                    start = time.process_time() - encoding
                    table = documents[name, unit].topics(range(own.split), way)
                    note(name, f"{unit}, {way}: CPU seconds", time.process_time() - start)
                    note(name, f"{unit}, {way}: F1", mapped_f1(own, table))
                    found[name, unit, way] = table

        means = pd.DataFrame(figures).mean(axis=1)
        ways = [(unit, way) for unit in _UNITS for way in _CLUSTERERS]
        unit, way = max(ways, key=lambda each: means[f"{each[0]}, {each[1]}: F1"])
        for name, own in sets.items():
            rows = pd.Series(range(own.split))
            most = rows.sample(frac=0.9, random_state=0)
            for change, (some, seed) in {"seed": (rows, 1), "nine tenths": (most, 0)}.items():
                ours = found_in(learn([own.texts[at] for at in some], seed=seed), own.texts)
                theirs = documents[name, unit].topics(some, way, seed)
                pairs = {
                    "sdams": (found[name, "sdams"], ours),
                    f"{unit}, {way}": (found[name, unit, way], theirs),
                }
                for side, pair in pairs.items():
                    for figure, value in _kept(*pair).items():
                        note(name, f"{side}: {change}, {figure}", value)
    table = pd.DataFrame(figures)
    return table.assign(mean=table.mean(axis=1)).round(3).to_dict()


def _compile_both(texts: Sequence[str]) -> None:
    """Numba compiles on first use, which neither side's time should hold."""
    found_in(learn(texts[:300]), texts[:300])
    # UMAP takes another path from 4,096 documents on.
    many = Documents([f"{word} {text[:20]}" for word in "abcd" for text in texts[:1100]], "reviews")
    many.topics(range(300), "k-means")
    many.topics(range(4200), "HDBSCAN")


def _kept(before: pd.DataFrame, after: pd.DataFrame) -> dict[str, float]:
    """What remains of the ten commonest themes, by name and, whatever the name, by reviews."""
    top, now = _commonest(before, _TOP), _commonest(after, _TOP + 2)
    named = [[new for other, new in now if other == name] for name, _ in top]
    near = [
        any(abs(new.sum() - old.sum()) <= 0.1 * old.sum() for new in same)
        for (_, old), same in zip(top, named, strict=True)
    ]
    overlaps = [max(f1(old, new) for new in after.to_numpy().T) for _, old in top]
    return {
        "share that keep their name": np.mean([bool(same) for same in named]),
        "share that keep their name and count": np.mean(near),
        "F1 with the most alike theme": np.mean(overlaps),
    }


def _commonest(themes: pd.DataFrame, count: int) -> list[tuple[str, np.ndarray]]:
    has = themes.to_numpy()
    return [(themes.columns[at], has[:, at]) for at in np.argsort(-has.sum(axis=0))[:count]]
