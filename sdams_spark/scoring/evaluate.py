"""Measures models on labeled reviews. Only a histogram of the scores reaches the driver."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.members import is_labeled
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.metrics import Metrics, measure
from sdams_spark.reviews.audit import audited_rows
from sdams_spark.reviews.rows import Reading
from sdams_spark.reviews.summary import log_reading
from sdams_spark.scoring.columns import with_sentiment
from sdams_spark.serving.run_models import RunModels
from sdams_spark.store.manifest import Manifest

_BINS_PER_UNIT = 5000


def labeled_reviews(readings: Sequence[Reading]) -> DataFrame:
    """domain, key, text, label: each usable row that has a label, duplicates included."""
    inputs, rows = audited_rows(readings)
    for each in inputs:
        log_reading(each)
    if not any(each.positive + each.negative for each in inputs):
        raise InputError(f"'{inputs[0].path}' has no positive or negative review to measure on.")
    usable = rows.where(F.col("reason").isNull() & F.col("label").isNotNull())
    return usable.select("domain", "key", "text", "label")


def evaluate(reviews: DataFrame, models: RunModels, seed: int) -> dict[str, Metrics]:
    """Each domain's metrics."""
    scored = with_sentiment(reviews, F.col("text"), F.col("domain"), models)
    # Rounding up keeps each score on its side of zero, and asinh keeps the bins few.
    bin = F.ceil(F.asinh("sentiment_score") * _BINS_PER_UNIT).alias("bin")
    classes = (F.count_if(F.col("label") == label).alias(f"class_{label}") for label in (0, 1))
    histogram = scored.groupBy("domain", bin).agg(*classes).toArrow().drop_null().to_pandas()
    metrics = {}
    for domain, bins in histogram.sort_values("bin").groupby("domain"):
        counts = np.array([bins["class_0"], bins["class_1"]])
        metrics[domain] = measure(bins["bin"].to_numpy(), counts, seed)
    return metrics


def seen_in_training(
    reviews: DataFrame, tables: Warehouse, manifest: Manifest, models: RunModels
) -> dict[str, tuple[int, int]]:
    """For each domain: how many reviews the models' corpora hold with a label, and without.

    If `clean` has removed the run that trained a model, the manifest's corpus stands in.
    """
    runs = {model.record.trained_in for model in models.by_domain.values()}
    published = tables.store.events().published
    corpora = [
        (tables.store.manifest(run) if run in published else manifest).corpus for run in runs
    ]
    tables_of_members = (tables.of_corpus(each, "members") for each in corpora or [manifest.corpus])
    members = reduce(DataFrame.union, tables_of_members)
    known = members.groupBy("key").agg(F.max(is_labeled()).alias("labeled"))
    shared = reviews.join(known, "key", "inner").groupBy("domain")
    counts = shared.agg(F.count_if("labeled"), F.count_if(~F.col("labeled"))).collect()
    return {domain: (labeled, unlabeled) for domain, labeled, unlabeled in counts}
