"""The gates on real reviews: 30 ordinary nights that should pass, then four that should not."""

import hashlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.measuring import Bench
from sdams_spark.api import GateError, fit

NIGHTS = 30
_FIRST_REVIEWS = 400
"""For each domain. A small corpus gives noisy models, which is the harder case for the gates."""


def ordinary_and_bad(bench: Bench) -> dict[str, Any]:
    store = bench.fresh("nights")

    def objection(reviews: pd.DataFrame, **settings: bool) -> str | None:
        try:
            fit(
                reviews,
                store=store,
                settings={"read.domain_column": "domain", "graph": False, **settings},
            )
        except GateError as error:
            return str(error)
        return None

    objections = {}
    for night, (corpus, added) in enumerate(_ordinary_nights(bench)):
        # Every third night gives the whole corpus, which is how reviews leave.
        if said := objection(added, append=True) if night % 3 else objection(corpus):
            objections[night] = said
    return {
        "ordinary nights": NIGHTS,
        "objections": objections,
        "bad nights": {name: objection(rows) for name, rows in _bad_nights(bench, corpus).items()},
    }


def _ordinary_nights(bench: Bench) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """The corpus and the night's additions: first the start, then each night.

    Each domain grows by 30 to 90 reviews a night and loses 5% every third. The positive share of
    new reviews drifts from a half to 85%. A target joins on night 10, and a source on night 20.
    """
    reviews = pd.read_parquet(bench.data / "tuning.parquet").drop_duplicates("text")
    names = sorted(reviews["domain"].unique())[:6]
    sources, joins = {*names[:2], names[5]}, dict(zip(names, (0, 0, 0, 0, 10, 20), strict=True))
    left, corpus = reviews.sample(frac=1, random_state=0), reviews[:0]
    for night in range(NIGHTS + 1):
        positive, parts = 0.5 + 0.35 * night / NIGHTS, []
        for name in (name for name in names if night >= joins[name]):
            count = _FIRST_REVIEWS if night == joins[name] else 30 + 20 * (night % 4)
            for label, share in ((1, positive), (0, 1 - positive)):
                rows = left[(left["domain"] == name) & (left["label"] == label)]
                parts.append(rows[: round(count * share)])
        added = pd.concat(parts)
        left = left.drop(added.index)
        added["label"] = added["label"].astype("Int64").where(added["domain"].isin(sources))
        staying = corpus if night % 3 else corpus.sample(frac=0.95, random_state=night)
        corpus = pd.concat([staying, added])
        yield corpus, added


def _bad_nights(bench: Bench, corpus: pd.DataFrame) -> dict[str, pd.DataFrame]:
    is_target = corpus["domain"] == corpus["domain"][corpus["label"].isna()].iloc[0]
    others = pd.read_parquet(bench.data / "languages.parquet")
    german = others["text"][others["language"] == "de"].drop_duplicates()[: is_target.sum()]
    ids = corpus["text"].map(lambda text: hashlib.sha256(text.encode()).hexdigest()[:14].upper())
    texts = corpus["text"]
    return {
        "labels flipped": corpus.assign(label=1 - corpus["label"]),
        "ids for text": corpus.assign(text=texts.mask(is_target, ids)),
        "German text": corpus.assign(
            text=texts.mask(is_target, german.set_axis(corpus.index[is_target]))
        ),
        "labels blank": corpus.assign(label=corpus["label"].sample(frac=0.1, random_state=0)),
    }
