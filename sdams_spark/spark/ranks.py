"""The first rows of each group."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F


def ranked(rows: DataFrame, group: list[str], order: list[Column], limit: int) -> DataFrame:
    """The first rows of each group, with their `rank`."""
    # With a constant limit, Spark prunes in each task, so one large domain makes no large task.
    rank = F.row_number().over(Window.partitionBy(group).orderBy(order))
    return rows.withColumn("rank", rank).where(F.col("rank") <= limit)
