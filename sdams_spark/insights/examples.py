"""Fetches from Spark what reviews say on the few subjects that the page features."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.insights.cells import side_of
from sdams_spark.insights.stats.counts import EVERYONE
from sdams_spark.insights.views import Subject
from sdams_spark.parse.grammar import NEGATORS
from sdams_spark.spark.ranks import ranked

_QUOTES, _WORDS = 2, 3
_QUOTE_CHARS = (30, 200)
_MIN_TONE = 0.1
_SUBJECTS = pa.schema(
    {"number": pa.int32()}
    | dict.fromkeys(("domain", "within", "topic", "side"), pa.string())
    | dict.fromkeys(("first", "last"), pa.date32())
)


class Quote(NamedTuple):
    before: str
    aspect: str
    after: str

    @classmethod
    def of(cls, sentence: str, aspect: str) -> "Quote":
        """A long sentence is cut around the aspect."""
        before, aspect, after = sentence.strip().partition(aspect)
        reach = max(_QUOTE_CHARS[1] // 2, _QUOTE_CHARS[1] - min(len(before), len(after)))
        if len(before) > reach:
            before = "\u2026" + before[-reach:].partition(" ")[2]
        if len(after) > reach:
            after = after[:reach].rpartition(" ")[0] + "\u2026"
        return cls(before, aspect, after)


@dataclass
class Examples:
    """What reviews say on one subject: their commonest words for it, and some sentences."""

    words: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)


def fetch_examples(reviews: DataFrame, subjects: Iterable[Subject]) -> dict[Subject, Examples]:
    """`reviews` has domain, group, period and mentions."""
    wanted = list(dict.fromkeys(subjects))
    examples: dict[Subject, Examples] = defaultdict(Examples)
    if not wanted:
        return examples
    mentions = _about(reviews, wanted)

    # "Free" is no word for a complaint, even if some bad reviews name the free wifi.
    is_plain = (F.col("tone") * F.signum("score") > _MIN_TONE) & ~F.col("opinion").contains(",")
    # Spark's first `lower` spends seconds on Unicode tables, and opinions are English.
    word = F.translate("opinion", ascii_uppercase, ascii_lowercase)
    opinions = mentions.where(is_plain).select("number", word.alias("word"))
    opinions = opinions.where(~F.col("word").isin(*NEGATORS))
    repeated = opinions.groupBy("number", "word").count().where(F.col("count") > 1)
    for row in _first(repeated, _WORDS, F.desc("count"), F.col("word")):
        examples[wanted[row.number]].words.append(row.word)

    clarity = F.max(F.col("confidence") * F.tanh(F.abs("score"))).alias("clarity")
    sentences = mentions.groupBy("number", "sentence").agg(clarity, F.min("aspect").alias("aspect"))
    is_readable = F.length("sentence").between(*_QUOTE_CHARS)
    for row in _first(sentences, _QUOTES, is_readable.desc(), F.desc("clarity"), F.col("sentence")):
        examples[wanted[row.number]].quotes.append(Quote.of(row.sentence, row.aspect))
    return examples


def _about(reviews: DataFrame, subjects: list[Subject]) -> DataFrame:
    """Each mention, once for each subject that it falls under, with that subject's `number`."""
    table = pa.table([range(len(subjects)), *zip(*subjects, strict=True)], schema=_SUBJECTS)
    mention, period = F.col("mention"), F.col("period")
    mentions = reviews.select("domain", "group", "period", F.explode("mentions").alias("mention"))
    sided = mentions.select(
        "domain", "group", "period", "mention.*", side_of(mention).alias("side")
    )
    wanted = F.broadcast(reviews.sparkSession.createDataFrame(table))
    is_in_group = F.col("within").isin(EVERYONE, F.col("group"))
    is_in_time = F.col("first").isNull() | period.between(F.col("first"), F.col("last"))
    return sided.join(wanted, ["domain", "topic", "side"], "inner").where(is_in_group & is_in_time)


def _first(rows: DataFrame, count: int, *order: Column) -> list:
    return sorted(ranked(rows, ["number"], list(order), count).collect(), key=lambda row: row.rank)
