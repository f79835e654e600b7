"""Fits the two small models that judge candidates, and measures them on annotated reviews.

A match is the same review, the same last word of the aspect, and the same polarity. Implied and
neutral aspects are left out.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.linear_model import LogisticRegression

from sdams_spark.aspects.judge import (
    Weights,
    choose_mentions,
    describe_candidates,
    log_odds,
    with_strengths,
)
from sdams_spark.aspects.topics import TALLIED_RULES, Topics
from sdams_spark.model.lexicon import Lexicon

_SIDE_FEATURES = ["words", "clause", "review", "too", "wish", "rule: absence"]
_THRESHOLDS = np.arange(0.2, 0.4, 0.02).round(2)

Judgement = tuple[int, str, bool]
"""The review's row, the aspect's last word, and whether it is praised."""


@dataclass(frozen=True)
class Part:
    """One split of one category, as `sdams aspects` would see it as an input of its own."""

    domain: str
    split: str
    truth: set[Judgement]
    candidates: pd.DataFrame
    features: pd.DataFrame

    @classmethod
    def of(cls, reviews: pd.DataFrame, found: pa.ListArray, lexicon: Lexicon) -> "Part":
        domain, split = reviews[["domain", "split"]].iloc[0]
        topics = topics_of(domain, found)
        described = describe_candidates(found, pa.array(reviews["text"]), lexicon, topics)
        return cls(domain, split, annotated(reviews), *described)

    def is_annotated(self, is_positive: bool) -> np.ndarray:
        guesses = judgements(self.candidates.assign(score=1 if is_positive else -1))
        return np.array([guess in self.truth for guess in guesses])

    def overlap(self, weights: Weights) -> np.ndarray:
        return overlap(choose_mentions(self.candidates, self.features, weights), self.truth)


def topics_of(domain: str, found: pa.ListArray) -> Topics:
    things = pa.Table.from_struct_array(found.flatten()).to_pandas()
    tallies = {name: things["rule"].isin(rules) for name, rules in TALLIED_RULES.items()}
    counts = things[["modifier", "head"]].assign(named=1, **tallies)
    return Topics.of(domain, counts.groupby(["modifier", "head"], as_index=False).sum())


def annotated(reviews: pd.DataFrame) -> set[Judgement]:
    return {
        (row, each["aspect"].lower().split()[-1], each["polarity"] == "positive")
        for row, opinions in enumerate(reviews["opinions"])
        for each in opinions
        if each["aspect"] and each["polarity"] != "neutral"
    }


def judgements(mentions: pd.DataFrame) -> list[Judgement]:
    last_words = [aspect.lower().split()[-1] for aspect in mentions["aspect"]]
    return list(zip(mentions["row"], last_words, mentions["score"] > 0, strict=True))


def overlap(mentions: pd.DataFrame, truth: set[Judgement]) -> np.ndarray:
    """For praise and for criticism: how many are both found and true, are found, and are true."""
    found = set(judgements(mentions))
    sets = (found & truth, found, truth)
    return np.array([[sum(j[2] == side for j in each) for each in sets] for side in (True, False)])


def figures(overlaps: Sequence[np.ndarray]) -> dict[str, dict[str, float]]:
    def of(both: int, found: int, true: int) -> dict[str, float]:
        shares = (2 * both / (found + true), both / found, both / true)
        return dict(zip(("f1", "precision", "recall"), np.round(shares, 3).tolist(), strict=True))

    praise, criticism = np.sum(overlaps, axis=0)
    return {"all": of(*praise + criticism), "praise": of(*praise), "criticism": of(*criticism)}


def fit(parts: Sequence[Part], without: str | None = None) -> Weights:
    """From the `train` and `dev` splits of every category but the one left out."""
    parts = [part for part in parts if part.split != "test" and part.domain != without]
    features = pd.concat([part.features for part in parts]).fillna(0.0)

    praised, blamed = (np.hstack([p.is_annotated(side) for p in parts]) for side in (True, False))
    is_sided = praised != blamed
    # With both sides weighted alike and no intercept, it leans neither way in a new domain.
    side = _logistic(features[_SIDE_FEATURES][is_sided], praised[is_sided], "balanced")
    leaning = log_odds(features, side)
    opinion = _logistic(with_strengths(features, leaning), np.where(leaning > 0, praised, blamed))

    def f1(weights: Weights) -> float:
        return figures([part.overlap(weights) for part in parts])["all"]["f1"]

    return max((Weights(side, opinion, each) for each in _THRESHOLDS.tolist()), key=f1)


def save(weights: Weights, file: Path) -> None:
    file.write_text(json.dumps(asdict(weights), indent=2) + "\n")


def _logistic(features: pd.DataFrame, truth: np.ndarray, classes: str | None = None) -> dict:
    model = LogisticRegression(fit_intercept=False, class_weight=classes, max_iter=1000)
    weights = model.fit(features, truth).coef_[0].round(2).tolist()
    return dict(sorted(zip(features.columns, weights, strict=True), key=lambda pair: -pair[1]))
