"""Puts each review in its group and its period."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.insights.stats.counts import EVERYONE
from sdams_spark.reviews.dates import read_dates
from sdams_spark.reviews.readings import Reading
from sdams_spark.settings.insights import InsightsSettings, Period
from sdams_spark.spark.ranks import ranked

BLANK, OTHERS = "(blank)", "(smaller groups)"
_MAX_NAME_CHARS = 200
_PERIOD_UP_TO_DAYS: dict[Period, int] = {"day": 21, "week": 120}


@dataclass(frozen=True)
class Placed:
    reviews: DataFrame
    """domain, key, text, group, and period, which is null for a review with no date."""
    period: Period | None


def carried_columns(readings: Sequence[Reading], settings: InsightsSettings) -> list[Column]:
    """For each reading, its group and its date as they were written."""
    if settings.period and not settings.date_column:
        raise InputError("--period needs dates. Name their column with --date-column.")

    def written(reading: Reading, name: str | None, flag: str) -> Column:
        column = F.lit(None) if name is None else reading.column(name, flag)
        return F.make_valid_utf8(F.substring(column.cast("string"), 1, _MAX_NAME_CHARS))

    return [
        F.struct(
            written(reading, settings.by, "--by").alias("group"),
            written(reading, settings.date_column, "--date-column").alias("date"),
        )
        for reading in readings
    ]


def place(reviews: DataFrame, readings: Sequence[Reading], settings: InsightsSettings) -> Placed:
    """`reviews` has the `carried_columns`."""
    period, first_day = None, F.lit(None).cast("date")
    if settings.date_column:
        reviews = _dated(reviews, readings, settings.date_column)
        period = settings.period or _fitting_period(reviews)
        first_day = F.col("day") if period == "day" else F.trunc("day", period)
    if settings.by:
        reviews = _grouped(reviews, settings.max_groups)
    else:
        reviews = reviews.withColumn("group", F.lit(EVERYONE))
    return Placed(
        reviews.select("domain", "key", "text", "group", first_day.alias("period")), period
    )


def _dated(reviews: DataFrame, readings: Sequence[Reading], name: str) -> DataFrame:
    """With `day`. Each input has its own way of writing dates."""
    parts = []
    for source in dict.fromkeys(reading.source for reading in readings):
        numbers = [number for number, each in enumerate(readings) if each.source == source]
        own = reviews.where(F.col("reading").isin(numbers))
        where = f"The column {name!r} of '{source.path}'"
        dates = read_dates(own, F.col("carried.date"), where, source.date_order)
        parts.append(own.withColumn("day", dates.day))
    return reduce(DataFrame.union, parts)


def _fitting_period(reviews: DataFrame) -> Period:
    """Months, unless nearly all the dates fall within a few of them."""
    ((ends,),) = reviews.agg(F.percentile(F.unix_date("day"), [0.01, 0.99])).collect()
    days = ends[1] - ends[0] if ends else 0
    return next((name for name, most in _PERIOD_UP_TO_DAYS.items() if days <= most), "month")


def _grouped(reviews: DataFrame, limit: int) -> DataFrame:
    """With `group`. Only each domain's largest keep their names."""
    name = F.regexp_replace("carried.group", r"(?U)^\s+|\s+$", "")
    named = reviews.withColumn("name", F.coalesce(F.nullif(name, F.lit("")), F.lit(BLANK)))
    sizes = named.groupBy("domain", "name").count()
    first = ranked(sizes, ["domain"], [F.desc("count"), F.asc("name")], limit)
    largest = first.select("domain", "name", F.col("name").alias("group"))
    return named.join(F.broadcast(largest), ["domain", "name"], "left").fillna(OTHERS, ["group"])
