"""Each domain's pair counts and word counts, updated by the reviews that came and went."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus.warehouse import SCHEMAS
from sdams_spark.text.tokens import count_words


def updated_pairs(before: DataFrame, changes: DataFrame) -> DataFrame:
    """`changes` has domain, relations, and sign: 1 for a review added, -1 for one removed."""
    relations = changes.select("domain", "sign", F.inline("relations"))
    signed = relations.select(
        "domain",
        "term_a",
        "term_b",
        F.when(F.col("coherent"), F.col("sign")).otherwise(0).alias("coherent"),
        F.when(F.col("coherent"), 0).otherwise(F.col("sign")).alias("opposite"),
    )
    totals = before.union(signed).groupBy("domain", "term_a", "term_b")
    pairs = totals.agg(F.sum("coherent").alias("coherent"), F.sum("opposite").alias("opposite"))
    return pairs.where(F.col("coherent") + F.col("opposite") > 0)


def updated_words(before: DataFrame, changes: DataFrame) -> DataFrame:
    """`changes` has domain, text and sign."""
    texts = changes.select("domain", "sign", "text")
    signed = texts.mapInArrow(_count_words, SCHEMAS["words"])
    totals = before.union(signed).groupBy("domain", "term").agg(F.sum("count").alias("count"))
    return totals.where(F.col("count") > 0)


def _count_words(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in stream:
        groups = pa.table(batch).group_by(["domain", "sign"]).aggregate([("text", "list")])
        for domain, sign, texts in zip(*groups.columns, strict=True):
            words, counts = count_words(texts.values)
            columns = [pa.repeat(domain, len(words)), words, pc.multiply(counts, sign)]
            yield pa.record_batch(columns, ["domain", "term", "count"])
