"""Which reviews make up the corpus: one row for each distinct text in each domain.

A member remembers whether it was ever labeled positive and ever negative. One that was both keeps
its text and has no label, whichever order its copies arrived in.
"""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.table import EXCERPT_CHARS
from sdams_spark.store.manifest import DomainCounts

DUPLICATE = "duplicate"
_IDENTITY = ["domain", "key"]


def is_labeled() -> Column:
    return F.col("positive") != F.col("negative")


def merged_members(rows: DataFrame, kept: DataFrame) -> DataFrame:
    """The members that the usable `rows` make together with the `kept` ones."""
    label = F.col("label")
    usable = rows.where(F.col("reason").isNull())
    incoming = usable.select(*_IDENTITY, label.eqNullSafe(1), label.eqNullSafe(0))
    flags = (F.max(flag).alias(flag) for flag in ("positive", "negative"))
    return kept.union(incoming).groupBy(_IDENTITY).agg(*flags)


def changed_members(before: DataFrame, after: DataFrame) -> DataFrame:
    """domain, key, sign: 1 for each member that came, and -1 for each that went."""
    came, went = after.withColumn("sign", F.lit(1)), before.withColumn("sign", F.lit(-1))
    net = came.union(went).groupBy(_IDENTITY).agg(F.sum("sign").alias("sign"))
    return net.where(F.col("sign") != 0)


def rows_set_aside(rows: DataFrame, kept: DataFrame) -> DataFrame:
    """file, domain, reason, excerpt: for each unusable row, and each copy but a text's first."""
    stored = kept.select(*_IDENTITY, F.lit(None).alias("file"))
    copies = stored.union(rows.where(F.col("reason").isNull()).select(*_IDENTITY, "file"))
    copy = F.row_number().over(Window.partitionBy(_IDENTITY).orderBy(F.asc_nulls_first("file")))
    repeats = copies.withColumn("copy", copy).where(F.col("copy") > 1)
    excerpt = F.coalesce("excerpt", F.substring("text", 1, EXCERPT_CHARS)).alias("excerpt")
    unusable = rows.where(F.col("reason").isNotNull()).select("file", "domain", "reason", excerpt)
    return unusable.union(repeats.select("file", "domain", F.lit(DUPLICATE), F.lit(None)))


def count_members(members: DataFrame, max_domains: int) -> tuple[dict[str, DomainCounts], int]:
    """Each domain's size, and how many members have conflicting labels."""
    positive, negative = F.col("positive"), F.col("negative")
    totals = members.groupBy("domain").agg(
        F.count("*").alias("reviews"),
        F.count_if(is_labeled()).alias("labeled"),
        F.count_if(positive & ~negative).alias("positive"),
        F.count_if(positive & negative).alias("conflicting"),
    )
    rows = totals.orderBy("domain").take(max_domains + 1)
    if not rows:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    if len(rows) > max_domains:
        raise InputError(
            f"The inputs have more than {max_domains} domains. Check --domain-column, "
            "or raise limits.max_domains."
        )
    domains = {row.domain: DomainCounts.model_validate(row.asDict()) for row in rows}
    return domains, sum(row.conflicting for row in rows)
