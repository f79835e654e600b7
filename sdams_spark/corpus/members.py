"""Which reviews make up the corpus: one row for each distinct text in each domain.

A member remembers whether it was ever labeled positive, negative and neutral. One that was both
positive and negative keeps its text and has no label, whichever order its copies arrived in.
Its language is null if that is in doubt, or if it was stored before format 3.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.warehouse import LAYOUTS
from sdams_spark.privacy.masking import mask
from sdams_spark.reviews.table import EXCERPT_CHARS
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.store.manifest import MEMBERS, Corpus, DomainCounts, Sizes
from sdams_spark.tables.labels import NEUTRAL
from sdams_spark.text.languages.mix import DEFAULT_LANGUAGE, main_language

DUPLICATE = "duplicate"
_, IDENTITY, VALUES, _ = LAYOUTS[MEMBERS]
FLAGS = ("positive", "negative", "neutral")
_SIZES = ("reviews", "labeled", "positive", "neutral")
_MOST_LANGUAGES = 100
"""More than the detector knows."""
ByLanguage = Counter[tuple[str, str]]
"""Reviews, by domain and language."""


def is_labeled() -> Column:
    return F.col("positive") != F.col("negative")


def main_of_domain(mains: Mapping[str, str]) -> Column:
    by_domain = F.create_map(*map(F.lit, chain(*mains.items()))).cast("map<string, string>")
    return F.try_element_at(by_domain, "domain")


def language_or_main(mains: Mapping[str, str], column: str = "language") -> Column:
    """A member's language, given the main one of each domain."""
    return F.coalesce(column, main_of_domain(mains))


def usable(rows: DataFrame) -> DataFrame:
    return rows.where(F.col("reason").isNull())


def compare(rows: DataFrame, stored: DataFrame, append: bool) -> DataFrame:
    """Each review that is among the input's `rows` or the `stored` members, before and after.

    `is_member` and the flags say how it is to be, and `was_member`, `was_positive` and so on how it
    was. `sign` is 1 if it comes, with its `text`, and -1 if it goes. `copies` counts its rows.
    An append changes no stored review's `language`.
    """
    label, given = F.col("label"), F.col("given")
    incoming = usable(rows).select(
        *IDENTITY,
        label.eqNullSafe(1).alias("positive"),
        label.eqNullSafe(0).alias("negative"),
        F.col("label_class").eqNullSafe(NEUTRAL).alias("neutral"),
        F.lit(True).alias("given"),
        "language",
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
        F.min(F.when(given, F.col("language"))).alias("language"),
        F.min(F.when(~given, F.col("language"))).alias("was_language"),
        F.min("text").alias("text"),
    )
    sign = F.col("is_member").cast("long") - F.col("was_member").cast("long")
    is_as_stored = F.col("was_member") if append else sign == -1
    language = F.when(is_as_stored, F.col("was_language")).otherwise(F.col("language"))
    return reviews.withColumns(
        {"sign": sign, "text": F.when(sign == 1, F.col("text")), "language": language}
    )


@dataclass(frozen=True)
class Census:
    """The totals of `compare`: how many reviews came, went and stayed."""

    domains: dict[str, DomainCounts]
    came: ByLanguage
    went: ByLanguage
    reassigned: set[str]
    """The domains in which a review that stays is now taken to be in another language."""
    kept: int
    """How many of the input's rows are not copies of a review that the corpus has anyway."""
    duplicates: int
    conflicting: int


def take_census(changes: DataFrame, base: Corpus | None, append: bool, max_domains: int) -> Census:
    """With `append`, the `changes` need only cover the reviews that the input has."""
    before = base.domains if base else {}
    mains = base.main_languages if base else {}
    is_reassigned = language_or_main(mains) != language_or_main(mains, "was_language")
    totals = changes.groupBy("domain", "language").agg(
        *_sizes("is_member", prefix=""),
        *_sizes("was_member", prefix="was_"),
        F.count_if(F.col("sign") == 1).alias("came"),
        F.count_if(F.col("sign") == -1).alias("went"),
        F.sum("copies").alias("copies"),
        F.count_if(is_reassigned & (F.col("sign") == 0)).alias("reassigned"),
    )
    rows = totals.take((max_domains + len(before) + 1) * _MOST_LANGUAGES)
    by_domain = defaultdict(list)
    for row in rows:
        by_domain[row.domain].append(row)

    def total(field: str) -> int:
        return sum(row[field] for row in rows)

    domains = {name: old.model_copy() for name, old in before.items()} if append else {}
    for name, own in by_domain.items():
        if any(row.reviews for row in own):
            domains[name] = _domain_counts(own, before.get(name), append)
    check_number_of_domains(domains, max_domains)

    came, went = ByLanguage(), ByLanguage()
    for row in rows:
        if row.came:
            came[row.domain, row.language or domains[row.domain].language] += row.came
        if row.went:
            went[row.domain, row.language or mains[row.domain]] += row.went
    conflicting = total("conflicting")
    if append and base:
        conflicting += base.refresh.conflicting_labels - total("was_conflicting")
    kept = total("came" if append else "reviews")
    return Census(
        domains=dict(sorted(domains.items())),
        came=came,
        went=went,
        reassigned={row.domain for row in rows if row.reassigned},
        kept=kept,
        duplicates=total("copies") - kept,
        conflicting=conflicting,
    )


def reviews_by_language(domains: Mapping[str, DomainCounts]) -> ByLanguage:
    return Counter(
        {
            (name, code): sizes.reviews
            for name, domain in domains.items()
            for code, sizes in domain.languages.items()
        }
    )


def rows_set_aside(rows: DataFrame, kept: DataFrame) -> DataFrame:
    """file, domain, reason, excerpt: for each unusable row, and each copy but a text's first."""
    stored = kept.select(*IDENTITY, F.lit(None).alias("file"))
    copies = stored.union(usable(rows).select(*IDENTITY, "file"))
    copy = F.row_number().over(Window.partitionBy(IDENTITY).orderBy(F.asc_nulls_first("file")))
    repeats = copies.withColumn("copy", copy).where(F.col("copy") > 1)
    excerpt = F.coalesce("excerpt", F.substring("text", 1, EXCERPT_CHARS))
    excerpt = on_texts(mask, pa.string(), excerpt).alias("excerpt")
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


def _domain_counts(rows: Sequence[Row], old: DomainCounts | None, append: bool) -> DomainCounts:
    """From the totals of each of its languages. An append does not change the main one."""
    main = old.language if old else DEFAULT_LANGUAGE
    sizes, neutral = defaultdict[str, Counter[str]](Counter), 0
    if append and old:
        sizes |= {code: Counter(each.model_dump()) for code, each in old.languages.items()}
        neutral = old.neutral
    else:
        main = main_language({row.language: row.reviews for row in rows}, main)
    sizes[main].update(dict.fromkeys(_SIZES, 0))
    for row in (row for row in rows if row.reviews):
        gained = {size: row[size] - append * row[f"was_{size}"] for size in _SIZES}
        sizes[row.language or main].update(gained)
    totals = {size: sum(each[size] for each in sizes.values()) for size in _SIZES}
    totals["neutral"] += neutral
    languages = {code: Sizes(**sizes[code]) for code in sorted(sizes)}
    return DomainCounts(**totals, language=main, languages=languages)


def check_number_of_domains(domains: Collection[str], max_domains: int) -> None:
    if not domains:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    if len(domains) > max_domains:
        raise InputError(
            f"The inputs have more than {max_domains} domains. Check --domain-column, "
            "or raise limits.max_domains."
        )
