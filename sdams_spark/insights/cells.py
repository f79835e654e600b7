"""Counts reviews and topics on Spark. What reaches the driver is bounded."""

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.insights.stats.counts import SIDES
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.spark.ranks import ranked

MAX_REVIEW_CELLS, MAX_TOPIC_CELLS = 200_000, 500_000
_CELL = ("domain", "group", "period")


def count_reviews(labeled: DataFrame) -> pd.DataFrame:
    """domain, group, period, reviews, positive, negative; from rows with a `label`."""
    sides = (F.count_if(F.col("label") == side).alias(side) for side in SIDES)
    cells = labeled.groupBy(*_CELL).agg(F.count("*").alias("reviews"), *sides)
    counts = cells.limit(MAX_REVIEW_CELLS + 1).toArrow().to_pandas()
    if len(counts) > MAX_REVIEW_CELLS:
        raise InputError(
            f"The reviews fall into more than {MAX_REVIEW_CELLS:,} pairs of a group and a period. "
            "Choose a longer --period, or lower insights.max_groups."
        )
    return counts


def count_topics(reviews: DataFrame) -> DataFrame:
    """domain, group, period, topic, and the reviews on each side; from rows with `mentions`."""
    said = F.transform("mentions", lambda each: F.struct(each["topic"], side_of(each)))
    once = reviews.select(*_CELL, F.inline(F.array_distinct(said))).toDF(*_CELL, "topic", "side")
    sides = (F.count_if(F.col("side") == side).alias(side) for side in SIDES)
    return once.groupBy(*_CELL, "topic").agg(*sides)


def commonest_topics(cells: DataFrame, limit: int) -> tuple[pd.DataFrame, set[str]]:
    """The cells of each domain's commonest topics, and the domains that have others too."""
    reviews = F.sum(F.col(POSITIVE) + F.col(NEGATIVE)).alias("reviews")
    sizes = cells.groupBy("domain", "topic").agg(reviews, F.count("*").alias("cells"))
    first = ranked(sizes, ["domain"], [F.desc("reviews"), F.asc("topic")], limit + 1)
    topics = first.toArrow().sort_by([("rank", "ascending"), ("domain", "ascending")])
    has_room = topics["cells"].to_numpy().cumsum() <= MAX_TOPIC_CELLS
    fits = (topics["rank"].to_numpy() <= limit) & has_room
    kept = cells.sparkSession.createDataFrame(topics.filter(fits).select(["domain", "topic"]))
    counts = cells.join(F.broadcast(kept), ["domain", "topic"], "left_semi")
    return counts.toArrow().to_pandas(), set(topics["domain"].filter(~fits).to_pylist())


def side_of(mention: Column) -> Column:
    return F.when(mention["score"] > 0, POSITIVE).otherwise(NEGATIVE)
