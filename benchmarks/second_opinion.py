"""What a second opinion gains and costs, on the tuning domains. It needs the extra."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.measuring import DOMAINS, Bench, measure
from sdams_spark.api import load
from sdams_spark.serving.second_opinion import classifier_for
from sdams_spark.settings.sections import ScoreSettings

MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
_TESTS_PER_CLASS = 54


def split(bench: Bench) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each domain's test reviews, as many of each class; and its other text, without labels."""
    reviews = pd.read_parquet(bench.data / "tuning.parquet").drop_duplicates("text")
    test = reviews.groupby(["domain", "label"]).sample(_TESTS_PER_CLASS, random_state=0)
    return test, reviews.drop(test.index).drop(columns="label")


def against_each_alone(bench: Bench) -> dict[str, Any]:
    import torch

    test, pool = split(bench)
    store, pool_file = bench.fresh("tuning"), bench.work / "tuning-pool.parquet"
    pool.to_parquet(pool_file)
    sources = [f"--labeled={domain}={bench.data}/blitzer/{domain}" for domain in DOMAINS]
    measure("sdams_spark", "refresh", "--store", store, "--no-graph", "--no-title", *sources)
    targets = ["--unlabeled", pool_file, "--domain-column=domain", "--append"]
    measure("sdams_spark", "run", "--store", store, "--no-graph", *targets)

    torch.set_num_threads(1)  # As on an executor.
    settings, ours = ScoreSettings(second_opinion=MODEL), load(store)._models
    classifier, both, was_read = classifier_for(settings), replace(ours, settings=settings), []

    def together(domain: str, texts: pa.Array) -> pa.Array:
        columns = both.predict(domain, texts)
        was_read.extend(columns["second_opinion"].to_pylist())
        return columns["score"]

    figures = {
        "sdams": _judged(test, lambda domain, texts: ours.predict(domain, texts)["score"]),
        "transformer": _judged(test, lambda _, texts: classifier.log_odds(texts.to_pylist())),
        "together": _judged(test, together),
    }
    return {"reviews": len(test), "share read": float(np.mean(was_read)), **figures}


def _judged(test: pd.DataFrame, score: Callable[[str, pa.Array], Any]) -> dict[str, float]:
    start, right = time.process_time(), 0
    for domain, rows in test.groupby("domain"):
        scores = np.asarray(score(str(domain), pa.array(rows["text"])))
        right += int(np.sum((scores > 0) == rows["label"]))
    return {"accuracy": right / len(test), "cpu_seconds": round(time.process_time() - start, 1)}
