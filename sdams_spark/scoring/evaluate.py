"""Measures models on labeled reviews. Only a histogram of the scores reaches the driver."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.members import is_labeled
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.metrics import CLASSES, NO_LABEL, Histogram, Metrics, measure
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading
from sdams_spark.scoring.columns import with_sentiment
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.store.manifest import Manifest

_BINS_PER_UNIT = 5000
_MISTAKES, _MISTAKE_CHARS, _CONFIDENT = 3, 160, 0.45


class Mistake(NamedTuple):
    text: str
    actual: str
    probability: float


class Evaluation(NamedTuple):
    metrics: Metrics
    mistakes: list[Mistake]
    """A few of which the model was surest."""


def labeled_reviews(readings: Sequence[Reading], neutral: bool = False) -> DataFrame:
    """domain, key, text, label_class: each usable row that has a label, duplicates included."""
    inputs, rows = audited_rows(readings)
    if not any(each.positive + each.negative for each in inputs):
        raise InputError(f"'{inputs[0].path}' has no positive or negative review to measure on.")
    is_measured = F.col("label_class").isin(*CLASSES[: 3 if neutral else 2])
    usable = rows.where(F.col("reason").isNull() & is_measured)
    return usable.select("domain", "key", "text", "label_class")


def evaluate(
    reviews: DataFrame, models: RunModels, seed: int, shown: Callable[[str], str] = str
) -> dict[str, Evaluation]:
    """By domain. A mistake's text goes through `shown` before it is cut."""
    scored = with_sentiment(reviews, F.col("text"), F.col("domain"), models)
    probability, actual = F.col("sentiment_probability"), F.col("label_class")
    error = F.when(actual == POSITIVE, 0.5 - probability).when(
        actual == NEGATIVE, probability - 0.5
    )
    cells = scored.where(probability.isNotNull()).groupBy(
        "domain",
        F.ceil(F.asinh("sentiment_score") * _BINS_PER_UNIT).alias("score"),  # Keeps the bins few.
        _class_number(actual).alias("actual"),
        _class_number(F.col("sentiment_label")).alias("predicted"),
    )
    histogram = cells.agg(
        F.avg(probability).alias("probability"),
        F.count("*").alias("reviews"),
        F.min(F.when(error > _CONFIDENT, F.substring("text", 1, 2 * _MISTAKE_CHARS))).alias("text"),
    )
    table = histogram.toArrow().to_pandas().sort_values(["score", "actual", "predicted"])
    return {domain: _evaluation(own, seed, shown) for domain, own in table.groupby("domain")}


def _class_number(label: Column) -> Column:
    return F.coalesce(F.array_position(F.lit(list(CLASSES)), label) - 1, F.lit(NO_LABEL))


def _evaluation(cells: pd.DataFrame, seed: int, shown: Callable[[str], str]) -> Evaluation:
    histogram = Histogram(*(cells[name].to_numpy() for name in Histogram._fields))
    wrong = cells.dropna(subset="text").sort_values("score", key=abs, ascending=False)
    mistakes = [
        Mistake(shown(cell.text)[:_MISTAKE_CHARS], CLASSES[cell.actual], cell.probability)
        for cell in wrong.head(_MISTAKES).itertuples()
    ]
    return Evaluation(measure(histogram, seed), mistakes)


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
