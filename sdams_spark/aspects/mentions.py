"""The `aspects` job: a row for each thing that a review judges, with the input's columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.aspects.analysis import parse_key, read_for_analysis
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.rows import all_rows
from sdams_spark.scoring.output_file import Output
from sdams_spark.scoring.output_folder import PLACE
from sdams_spark.scoring.score import output_names
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import NEGATIVE, POSITIVE
from sdams_spark.settings.job import Settings
from sdams_spark.store.attempt import Attempt

ADDED = ("aspect", "aspect_topic", "aspect_opinion", "aspect_label", "aspect_score")


def find_aspects(
    readings: Sequence[Reading], models: RunModels, warehouse: Warehouse, settings: Settings
) -> DataFrame:
    """The table, held by the executors."""
    with _mentions(readings, models, warehouse, settings) as rows:
        return rows.drop(PLACE).localCheckpoint()


def write_aspects(
    readings: Sequence[Reading],
    models: RunModels,
    warehouse: Warehouse,
    settings: Settings,
    output: Output,
) -> int:
    """Write the table, and return its number of rows. A failure leaves the output as it was."""
    with output.writing(readings), _mentions(readings, models, warehouse, settings) as rows:
        output.write(rows)
        return rows.count()


@contextmanager
def _mentions(
    readings: Sequence[Reading], models: RunModels, warehouse: Warehouse, settings: Settings
) -> Iterator[DataFrame]:
    for reading in readings:
        if taken := [name for name in reading.table.names if name.lower() in ADDED]:
            raise InputError(
                f"'{reading.source.path}' already has the column {taken[0]!r}, which `aspects` "
                "adds. Drop or rename it."
            )
    with Attempt(warehouse.store, "aspects", settings.tag) as attempt:
        analysis = read_for_analysis(readings, models, warehouse, attempt, settings)
        reasons = " ".join(dict.fromkeys(analysis.unparsed.values()))
        if len(analysis.unparsed) == len(analysis.sizes):
            raise InputError(f"Aspects need a parser. {reasons} `sdams insights` gives the shares.")
        if reasons:
            log.warning("Some reviews are left out. %s", reasons)
        if mixed := [name for name in analysis.sizes if len(models.languages(name)) > 1]:
            log.warning("Only the English reviews of %s are read.", ", ".join(mixed))
        yield _in_input_order(_keyed_rows(readings, parse_key(models)), analysis.mentions())


def _keyed_rows(readings: Sequence[Reading], key: Column) -> DataFrame:
    """domain, key, place, and the input's columns in `carried`."""
    parts = []
    for reading, names in zip(readings, output_names(readings), strict=True):
        columns = F.struct(*(F.col(f"c{index}").alias(name) for index, name in enumerate(names)))
        parts.append(all_rows([reading], [columns]).select("domain", key.alias("key"), "carried"))
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)
    return rows.withColumn("place", F.monotonically_increasing_id())


def _in_input_order(rows: DataFrame, mentions: DataFrame) -> DataFrame:
    joined = rows.join(mentions, ["domain", "key"], "inner").orderBy("place")
    mention = F.col("mention")
    label = F.when(mention["score"] > 0, POSITIVE).otherwise(NEGATIVE)
    added = (mention["aspect"], mention["topic"], mention["opinion"], label, mention["score"])
    each = joined.select("carried", "place", F.posexplode("mentions").alias("nth", "mention"))
    named = (column.alias(name) for column, name in zip(added, ADDED, strict=True))
    return each.select("carried.*", *named, F.struct("place", "nth").alias(PLACE))
