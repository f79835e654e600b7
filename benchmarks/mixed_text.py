"""Several languages in one file, against each on its own.

Models adapt on one half, with no labels and no graph, and are tested on the other.
"""

import time
from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from benchmarks.measuring import Bench, as_sample
from sdams_spark.learn.training import train_lexicons
from sdams_spark.model.names import model_name
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.text.languages.detection import detect_languages
from sdams_spark.text.languages.mix import main_language, modelled_languages
from sdams_spark.text.markup import plain_text
from sdams_spark.workflow.training import as_stored

_MIXES = ("en de fr ja ru", "en es pt it id", "en tr ko ar zh")
_ENGLISH_REVIEWS, _OTHER_REVIEWS = 3000, 2000
_DOMAIN = "reviews"


def mixed_against_split(bench: Bench) -> dict[str, Any]:
    """Files of five languages with no flag, against the same reviews with `--language`."""
    english = pd.read_parquet(bench.data / "tuning.parquet").query("domain == domain.min()")
    others = (pd.read_parquet(bench.data / f"{n}.parquet") for n in ("languages", "more-languages"))
    reviews = pd.concat([english.assign(language="en"), *others], ignore_index=True)
    reviews["label"] = reviews["label"].map({"positive": 1, "negative": 0, 1: 1, 0: 0})
    shuffled = reviews.drop_duplicates("text").sample(frac=1, random_state=0)
    halves = {
        code: _halves(own[: _ENGLISH_REVIEWS if code == "en" else _OTHER_REVIEWS])
        for code, own in shuffled.groupby("language")
    }
    figures = {}
    for mix in _MIXES:
        models = _learnt(pd.concat(halves[code][0] for code in mix.split()))
        figures[mix] = {"models": list(models.languages(_DOMAIN))} | {
            code: {"mixed": _accuracy(models, test), "split": _accuracy(_learnt(pool, code), test)}
            for code in mix.split()
            for pool, test in [halves[code]]
        }
    return figures


def short_reviews(bench: Bench) -> dict[str, Any]:
    """Nearly all are English, and most too short to tell."""
    reviews, figures = pd.read_parquet(bench.data / "app-reviews.parquet"), {}
    reviews["label"] = (reviews["stars"] > 3).astype(float).mask(reviews["stars"] == 3)
    for app, own in reviews.groupby("app"):
        pool, test = _halves(own)
        detected = _learnt(pool)
        figures[str(app)] = {
            "models": list(detected.languages(_DOMAIN)),
            "detected": _accuracy(detected, test),
            "--language en": _accuracy(_learnt(pool, "en"), test),
        }
    return figures


def cost_of_detection(bench: Bench) -> dict[str, Any]:
    """Microseconds of one core for each review of a pool, apart from Spark."""
    pool = pd.read_json(bench.pool("kitchen"), lines=True)
    models, texts = _learnt(pool[:2000], "en"), _texts(pool)

    def microseconds(language: str | None) -> float:
        start = time.process_time()
        replace(models, language=language).predict(_DOMAIN, texts)
        return round(1e6 * (time.process_time() - start) / len(texts), 1)

    return {
        name: min(microseconds(language) for _ in range(4))
        for name, language in {"detected": None, "--language en": "en"}.items()
    }


def _learnt(pool: pd.DataFrame, language: str | None = None) -> RunModels:
    """What `run --no-graph` makes of these texts, on the driver alone."""
    texts = plain_text(_texts(pool.drop_duplicates("text")))
    found = pd.Series([language] * len(texts) if language else detect_languages(texts).to_pylist())
    main = main_language(Counter(found))
    found, samples = found.fillna(main), []
    for code in modelled_languages(Counter(found), main):
        own = texts.filter((found == code).to_numpy())
        samples.append(as_sample(model_name(_DOMAIN, code, main), own, code, len(own)))
    trained = train_lexicons(samples, [each.name for each in samples], Settings()).models
    stored = {name: as_stored(model, Settings().method, "") for name, model in trained.items()}
    return RunModels("", stored, None, language=language)


def _accuracy(models: RunModels, test: pd.DataFrame) -> dict[str, float]:
    """No label counts as wrong."""
    polar = test.dropna(subset="label")
    said = models.predict(_DOMAIN, _texts(polar))["label"].to_pylist()
    is_right = polar["label"].map({1: "positive", 0: "negative"}) == said
    balanced = is_right.groupby(polar["label"]).mean().mean()
    return {"plain": round(is_right.mean(), 4), "balanced": round(balanced, 4)}


def _halves(reviews: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return reviews[::2], reviews[1::2]


def _texts(reviews: pd.DataFrame) -> pa.Array:
    return pa.array(reviews["text"].fillna(""), pa.string())
