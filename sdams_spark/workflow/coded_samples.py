"""Checks that a domain's random coded rows are a sample of the reviews that a page counts."""

from dataclasses import replace

import pyarrow as pa
from pyspark.sql import Row
from pyspark.sql import functions as F
from scipy import stats

from sdams_spark.common.progress import spark_step
from sdams_spark.reviews.survey import DomainSurvey, Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.text.keys import review_ids
from sdams_spark.text.markup import plain_text
from sdams_spark.themes.accuracy import CodedSample

_MISSING, _OTHER_SIZE = 0.02, 0.05
"""The share of the rows that the input may lack, and by which its size may differ."""
_UNLIKELY = 1e-4


def coded_samples(survey: Survey, models: RunModels) -> dict[str, CodedSample]:
    """For the domains that have any. It reads the input only if some do."""
    found = {name: CodedSample.of(models.theme_lists(name)) for name in survey.domains}
    if not (samples := {name: sample for name, sample in found.items() if sample}):
        return {}
    ids = sorted(set().union(*(sample.ids for sample in samples.values())))
    id = on_texts(lambda texts: review_ids(plain_text(texts)), pa.string(), F.col("text"))
    places = F.min("day").alias("day"), F.min("group").alias("group"), F.count("*").alias("rows")
    reviews = survey.reviews.groupBy("domain", id.alias("id")).agg(*places)
    wanted = reviews.sparkSession.createDataFrame(pa.table({"id": ids, "coded_id": ids}))
    coded = F.when(F.col("coded_id").isNotNull(), F.struct("id", "day", "group", "rows"))
    totals = reviews.join(F.broadcast(wanted), "id", "left").groupBy("domain")
    with spark_step("Finding the coded rows among the reviews"):
        sums = totals.agg(F.count("*"), F.collect_list(coded)).collect()
    for name, size, rows in sums:
        if sample := samples.get(name):
            objection = _objection(sample, size, rows, survey.domains[name])
            samples[name] = replace(sample, why_no_estimate=objection)
    return samples


def _objection(sample: CodedSample, size: int, rows: list[Row], whole: DomainSurvey) -> str | None:
    cure = "Draw a sample of this input with `sdams sample`, and code it."
    if (missing := len(sample.ids - {row.id for row in rows})) > _MISSING * len(sample.ids):
        return f"{missing:,} of the coded reviews are not in this input. {cure}"
    if abs(size - sample.sampled_from) > _OTHER_SIZE * size:
        return (
            f"The coded rows were drawn from {sample.sampled_from:,} different reviews, and this "
            f"input has {size:,}. {cure}"
        )
    single = [row for row in rows if row.rows == 1]  # A text with copies has no one day or group.
    if _is_uneven(single, whole):
        return f"The coded rows are not spread over the dates and groups as random ones are. {cure}"
    return None


def _is_uneven(rows: list[Row], whole: DomainSurvey) -> bool:
    """Whether a group or an early part of the dates has far from its share, by binomial tests."""
    groups, days = list(whole.groups.sizes.items())[:10], sorted(whole.days)
    parts = [(sum(row.group == name for row in rows), size) for name, size in groups]
    for cut in {days[len(days) * quarter // 4] for quarter in (1, 2, 3)} if days else ():
        so_far = sum(whole.days[day] for day in days if day <= cut)
        parts.append((sum(bool(row.day) and row.day <= cut for row in rows), so_far))
    return any(
        abs(count / len(rows) - size / whole.reviews) > 0.15
        and stats.binomtest(count, len(rows), size / whole.reviews).pvalue < _UNLIKELY
        for count, size in (parts if rows else ())
    )
