"""What the reviews that came and went add to each domain's pair counts and word counts."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus.warehouse import LAYOUTS
from sdams_spark.store.manifest import PAIRS, RELATIONS, WORD_COUNTS
from sdams_spark.text.keys import on_one_line
from sdams_spark.text.terms.scanner import shared_scanner
from sdams_spark.text.terms.specs import WORDS, current_spec


def tokens_of(language: str) -> str:
    """The id of the feature spec by which words are counted."""
    return current_spec(language, WORDS).id


def pair_counts(reviews: DataFrame) -> DataFrame:
    """`reviews` has domain, relations, and sign: 1 for a review added, -1 for one removed."""
    sign, coherent = F.col("sign"), F.col("coherent")
    signed = reviews.select("domain", "sign", F.inline(RELATIONS)).select(
        "domain",
        "term_a",
        "term_b",
        F.when(coherent, sign).otherwise(0).alias("coherent"),
        F.when(coherent, 0).otherwise(sign).alias("opposite"),
    )
    return summed(signed, PAIRS)


def word_counts(reviews: DataFrame, languages: Mapping[str, str]) -> DataFrame:
    """`reviews` has domain, text and sign, and `languages` each domain's language.

    Texts with one key can differ in line breaks, so they are counted without regard to those.
    """

    def count(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in stream:
            groups = pa.table(batch).group_by(["domain", "sign"]).aggregate([("text", "list")])
            for domain, sign, texts in zip(*groups.columns, strict=True):
                scanner = shared_scanner(current_spec(languages[domain.as_py()], WORDS))
                for _, found, _, _ in scanner.rows(on_one_line(texts.values)):
                    keys, counts = np.unique(found, return_counts=True)
                    words = scanner.spelled(keys).spellings
                    columns = [pa.repeat(domain, len(words)), words, pc.multiply(counts, sign)]
                    yield pa.record_batch(columns, ["domain", "term", "count"])

    signed = reviews.select("domain", "sign", "text").mapInArrow(count, LAYOUTS[WORD_COUNTS].schema)
    return summed(signed, WORD_COUNTS)


def summed(rows: DataFrame, table: str) -> DataFrame:
    """One row for each key of the table, less those whose counts add up to zero."""
    _, keys, values, _ = LAYOUTS[table]
    totals = rows.groupBy(keys).agg(*(F.sum(value).alias(value) for value in values))
    return totals.where(" or ".join(f"{value} != 0" for value in values))
