"""Seeded random samples, in which a row's place depends only on its own values and the seed."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F


def draw(*columns: Column | str, seed: int) -> Column:
    """A uniform number from 0 to 1. The rows with the lowest draws are a simple random sample.

    It is a hash, so a retried task, a rerun and a larger sample all take the same rows first.
    """
    return F.xxhash64(*columns, F.lit(seed)) / 2.0**64 + 0.5


def ranked(rows: DataFrame, group: list[str], order: list[Column], limit: int) -> DataFrame:
    """The first rows of each group, with their `rank`."""
    # With a constant limit, Spark prunes in each task, so one large domain makes no large task.
    rank = F.row_number().over(Window.partitionBy(group).orderBy(order))
    return rows.withColumn("rank", rank).where(F.col("rank") <= limit)
