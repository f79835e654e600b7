"""The `insights` job: from reviews to counts on Spark, and from counts to a page on the driver."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from pyspark.sql import functions as F

from sdams_spark.aspects.analysis import read_for_analysis
from sdams_spark.common.progress import log, spark_step
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.insights.cells import commonest_topics, count_reviews, count_topics
from sdams_spark.insights.examples import fetch_examples
from sdams_spark.insights.groups_and_periods import OTHERS, carried_columns, place
from sdams_spark.insights.page import render_insights
from sdams_spark.insights.result import Insights
from sdams_spark.insights.stats.counts import SIDES, Counts, with_totals
from sdams_spark.insights.views import views_of
from sdams_spark.learn.shares import estimate_share
from sdams_spark.reviews.readings import Reading
from sdams_spark.scoring.columns import with_sentiment
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.settings.score import ScoreSettings
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.model_record import ModelRecord

_VIEWED_GROUPS = 100
"""How many groups, in all domains together, get a view of their own on the page."""


def find_insights(
    readings: Sequence[Reading], models: RunModels, warehouse: Warehouse, settings: Settings
) -> Insights:
    carried = carried_columns(readings, settings.insights)
    # A model's errors are known only for its plain decision between two classes.
    plain = ScoreSettings(use_global_model=models.settings.use_global_model)
    models = replace(models, settings=plain)
    with Attempt(warehouse.store, "insights", settings.tag) as attempt:
        analysis = read_for_analysis(readings, models, warehouse, attempt, settings, carried)
        records = {name: models.stored(name).record for name in analysis.sizes}
        placed = place(analysis.reviews, readings, settings.insights)
        with spark_step("Scoring the reviews"):
            scored = with_sentiment(placed.reviews, F.col("text"), F.col("domain"), models)
            label = F.col("sentiment_label").alias("label")
            labeled = scored.select("domain", "key", "group", "period", label)
            labeled = analysis.keep(labeled, "labeled")
        reviews = count_reviews(labeled)
        judged = labeled.join(analysis.mentions(), ["domain", "key"], "inner")

        log.info("Comparing groups and periods")
        cells = analysis.keep(count_topics(judged), "topics")
        topics, capped = commonest_topics(cells, settings.insights.max_topics)
        counts = {name: Counts(_of(name, reviews), _of(name, topics)) for name in records}
        views = [
            view
            for name, record in records.items()
            for view in views_of(
                name, counts[name], partial(with_shares, record), _VIEWED_GROUPS // len(records)
            )
        ]
        examples = fetch_examples(judged, (each for view in views for each in view.subjects()))

    chosen = settings.insights.model_copy(update={"period": placed.period})
    notes = {
        name: list(_notes(counts[name], records[name], analysis.unparsed.get(name), placed.period))
        for name in records
    }
    for name in capped:
        if (kept := len(counts[name].all_topics)) < chosen.max_topics:
            notes[name].append(
                f"With so many groups and periods, only the {kept} commonest topics are counted. "
                "A longer --period leaves room for more."
            )
    for name, sentences in notes.items():
        for sentence in sentences:
            log.warning("%s: %s", name, sentence)
    page = render_insights(views, examples, notes, chosen, models.run)
    summary, aspects = _tables(counts, records)
    return Insights(summary, aspects, page)


def _of(domain: str, cells: pd.DataFrame) -> pd.DataFrame:
    return cells[cells["domain"] == domain].drop(columns="domain")


def _notes(
    counts: Counts, record: ModelRecord, unparsed: str | None, period: str | None
) -> Iterator[str]:
    reviews = counts.reviews
    if unparsed:
        yield f"There are no topics, since they need a parser. {unparsed}"
    if record.recall is None:
        yield "This model's errors are not known, so the shares are not corrected for them."
    if silent := reviews["reviews"].sum() - reviews[SIDES].to_numpy().sum():
        yield f"Reviews in which the model knows no word count on neither side: {silent:,}."
    if period and (undated := reviews["reviews"][reviews["period"].isna()].sum()):
        yield f"Reviews with no readable date count only in the totals: {undated:,}."
    if OTHERS in counts.by_group.index:
        yield (
            f"The {len(counts.by_group) - 1:,} largest groups are named, and the rest are "
            f"counted together as {OTHERS}."
        )


def _tables(
    counts: Mapping[str, Counts], records: Mapping[str, ModelRecord]
) -> Iterator[pd.DataFrame]:
    """The summary, and the aspects."""
    summary = {
        name: with_shares(records[name], with_totals(own.reviews)).drop(columns=SIDES).round(4)
        for name, own in counts.items()
    }
    aspects = {name: with_totals(own.topics, "topic") for name, own in counts.items()}
    for tables in (summary, aspects):
        yield pd.concat(tables, names=["domain"]).reset_index("domain").reset_index(drop=True)


def with_shares(record: ModelRecord, tallies: pd.DataFrame) -> pd.DataFrame:
    """Adds positive_share, low and high."""
    share = estimate_share(record.recall, tallies["positive"], tallies["negative"])
    return tallies.assign(positive_share=share.value, low=share.low, high=share.high)
