"""Which reviews make up the corpus: one row for each distinct text in each domain.

A member remembers whether it was ever labeled positive, negative and neutral. One that was both
positive and negative keeps its text and has no label, whichever order its copies arrived in.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.warehouse import LAYOUTS
from sdams_spark.reviews.table import EXCERPT_CHARS
from sdams_spark.store.manifest import MEMBERS, Corpus, DomainCounts
from sdams_spark.tables.labels import NEUTRAL

DUPLICATE = "duplicate"
_, IDENTITY, FLAGS = LAYOUTS[MEMBERS]
_SIZES = ("reviews", "labeled", "positive", "neutral")
_DEFAULT_LANGUAGE = "en"


def is_labeled() -> Column:
    return F.col("positive") != F.col("negative")


def usable(rows: DataFrame) -> DataFrame:
    return rows.where(F.col("reason").isNull())


def compare(
    rows: DataFrame, languages: Sequence[str | None], stored: DataFrame, append: bool
) -> DataFrame:
    """Each review that is among the input's `rows` or the `stored` members, before and after.

    `is_member` and the flags say how it is to be, and `was_member`, `was_positive` and so on how it
    was. `sign` is 1 if it comes, with its `text`, and -1 if it goes. `copies` counts its rows.
    `languages` has what each of the rows' readings was said to be in.
    """
    label, given = F.col("label"), F.col("given")
    incoming = usable(rows).select(
        *IDENTITY,
        label.eqNullSafe(1).alias("positive"),
        label.eqNullSafe(0).alias("negative"),
        F.col("label_class").eqNullSafe(NEUTRAL).alias("neutral"),
        F.lit(True).alias("given"),
        F.lit(list(languages)).cast("array<string>")[F.col("reading")].alias("language"),
        "text",
    )
    both = incoming.unionByName(stored.withColumn("given", F.lit(False)), allowMissingColumns=True)
    stays = given | F.lit(append)
    reviews = both.groupBy(IDENTITY).agg(
        F.max(stays).alias("is_member"),
        F.max(~given).alias("was_member"),
        *(F.max(F.col(flag) & stays).alias(flag) for flag in FLAGS),
        *(F.max(F.col(flag) & ~given).alias(f"was_{flag}") for flag in FLAGS),
        F.count_if(given).alias("copies"),
        F.min("language").alias("language"),
        F.max("language").alias("other_language"),
        F.first("text", ignorenulls=True).alias("text"),
    )
    sign = F.col("is_member").cast("long") - F.col("was_member").cast("long")
    return reviews.withColumns({"sign": sign, "text": F.when(sign == 1, F.col("text"))})


@dataclass(frozen=True)
class Census:
    """What a comparison adds up to."""

    domains: dict[str, DomainCounts]
    came: Counter[str]
    went: Counter[str]
    kept: int
    """How many of the input's rows are not copies of a review that the corpus has anyway."""
    duplicates: int
    conflicting: int


def take_census(changes: DataFrame, base: Corpus | None, append: bool, max_domains: int) -> Census:
    """With `append`, the `changes` need only cover the reviews that the input has."""
    before = base.domains if base else {}
    totals = changes.groupBy("domain").agg(
        *_sizes("is_member", prefix=""),
        *_sizes("was_member", prefix="was_"),
        F.count_if(F.col("sign") == 1).alias("came"),
        F.count_if(F.col("sign") == -1).alias("went"),
        F.sum("copies").alias("copies"),
        F.min("language").alias("language"),
        F.max("other_language").alias("other_language"),
    )
    rows = totals.take(max_domains + len(before) + 1)

    def total(field: str) -> int:
        return sum(row[field] for row in rows)

    domains = {name: old.model_copy() for name, old in before.items()} if append else {}
    for row in (row for row in rows if row.reviews):
        old = before.get(row.domain)
        sizes = {size: row[size] for size in _SIZES}
        if append and old:
            sizes = {size: getattr(old, size) - row[f"was_{size}"] + row[size] for size in _SIZES}
        domains[row.domain] = DomainCounts(**sizes, language=_language(row, old, append))
    check_number_of_domains(domains, max_domains)

    conflicting = total("conflicting")
    if append and base:
        conflicting += base.refresh.conflicting_labels - total("was_conflicting")
    kept = total("came" if append else "reviews")
    return Census(
        domains=dict(sorted(domains.items())),
        came=Counter({row.domain: row.came for row in rows}),
        went=Counter({row.domain: row.went for row in rows}),
        kept=kept,
        duplicates=total("copies") - kept,
        conflicting=conflicting,
    )


def rows_set_aside(rows: DataFrame, kept: DataFrame) -> DataFrame:
    """file, domain, reason, excerpt: for each unusable row, and each copy but a text's first."""
    stored = kept.select(*IDENTITY, F.lit(None).alias("file"))
    copies = stored.union(usable(rows).select(*IDENTITY, "file"))
    copy = F.row_number().over(Window.partitionBy(IDENTITY).orderBy(F.asc_nulls_first("file")))
    repeats = copies.withColumn("copy", copy).where(F.col("copy") > 1)
    excerpt = F.coalesce("excerpt", F.substring("text", 1, EXCERPT_CHARS)).alias("excerpt")
    unusable = rows.where(F.col("reason").isNotNull()).select("file", "domain", "reason", excerpt)
    return unusable.union(repeats.select("file", "domain", F.lit(DUPLICATE), F.lit(None)))


def _sizes(is_member: str, prefix: str) -> list[Column]:
    positive, negative, neutral = (F.col(prefix + flag) for flag in FLAGS)
    kinds = {
        "reviews": F.col(is_member),
        "labeled": positive != negative,
        "positive": positive & ~negative,
        "neutral": neutral & ~positive & ~negative,
        "conflicting": positive & negative,
    }
    return [F.count_if(kind).alias(prefix + name) for name, kind in kinds.items()]


def _language(row: Row, old: DomainCounts | None, append: bool) -> str:
    if row.language != row.other_language:
        raise InputError(
            f"The inputs of {row.domain!r} are in two languages, {row.language} and "
            f"{row.other_language}, but a domain has one. Give each language a domain of its own."
        )
    if append and old and row.language not in (None, old.language):
        raise InputError(
            f"The stored reviews of {row.domain!r} are in {old.language}, so reviews in "
            f"{row.language} cannot be appended. Give them another domain, check --language, or "
            "refresh without --append."
        )
    return row.language or (old.language if old else _DEFAULT_LANGUAGE)


def check_number_of_domains(domains: Collection[str], max_domains: int) -> None:
    if not domains:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    if len(domains) > max_domains:
        raise InputError(
            f"The inputs have more than {max_domains} domains. Check --domain-column, "
            "or raise limits.max_domains."
        )
