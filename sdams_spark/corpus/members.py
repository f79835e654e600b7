"""Which reviews make up the corpus: one row for each distinct text in each domain.

A member remembers whether it was ever labeled positive, negative and neutral. One that was both
positive and negative keeps its text and has no label, whichever order its copies arrived in.
Its language is null if that is in doubt, or if it was stored before format 3.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.warehouse import LAYOUTS
from sdams_spark.store.manifest import MEMBERS, Corpus, DomainCounts, Sizes
from sdams_spark.tables.labels import NEUTRAL
from sdams_spark.text.languages.mix import DEFAULT_LANGUAGE, main_language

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


def compare(rows: DataFrame, stored: DataFrame, append: bool) -> DataFrame:
    """Each review that is among the input's `rows` or the `stored` members, before and after.

    `is_member` and the flags say how it is to be, and `was_member`, `was_positive` and so on how it
    was. `sign` is 1 if it comes, with its `text`, and -1 if it goes. `copies` counts its rows.
    An append changes no stored review's `language`.
    """
    label, given = F.col("label"), F.col("given")
    incoming = rows.where(F.col("reason").isNull()).select(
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
    added: int
    removed: int
    changed: ByLanguage
    """Those that came or went, in the domains that remain."""
    reassigned: set[str]
    """The domains in which a review that stays is now taken to be in another language."""
    kept: int
    """How many of the input's rows are not copies of a review that the corpus has anyway."""
    duplicates: int
    conflicting: int


def take_census(changes: DataFrame, base: Corpus | None, append: bool, max_domains: int) -> Census:
    """With `append`, the `changes` need only cover the reviews that the input has."""
    before, mains = (base.domains, base.main_languages) if base else ({}, {})
    sizes, sign = _sizes("is_member", prefix=""), F.col("sign")
    if append:  # What it adds to the sizes before.
        sizes = {name: sizes[name] - was for name, was in _sizes("was_member", "was_").items()}
    is_reassigned = language_or_main(mains) != language_or_main(mains, "was_language")
    totals = changes.groupBy("domain", "language").agg(
        *(size.alias(name) for name, size in sizes.items()),
        F.count_if(sign == 1).alias("came"),
        F.count_if(sign == -1).alias("went"),
        F.sum("copies").alias("copies"),
        F.count_if(is_reassigned & (sign == 0)).alias("reassigned"),
    )
    rows = totals.take((max_domains + len(before) + 1) * _MOST_LANGUAGES)
    by_domain = defaultdict(list)
    for row in (row for row in rows if row.reviews or append):
        by_domain[row.domain].append(row)

    def total(field: str) -> int:
        return sum(row[field] for row in rows)

    domains = {name: old.model_copy() for name, old in before.items() if append}
    domains |= {n: _domain_counts(own, before.get(n), append) for n, own in by_domain.items()}
    check_number_of_domains(domains, max_domains)
    changed = ByLanguage()
    for row in (row for row in rows if row.domain in domains):
        changed[row.domain, row.language or domains[row.domain].language] += row.came + row.went
    conflicting_before = base.refresh.conflicting_labels if base and append else 0
    return Census(
        domains=dict(sorted(domains.items())),
        added=total("came"),
        removed=total("went"),
        changed=changed,
        reassigned={row.domain for row in rows if row.reassigned},
        kept=total("reviews"),
        duplicates=total("copies") - total("reviews"),
        conflicting=conflicting_before + total("conflicting"),
    )


def _sizes(is_member: str, prefix: str) -> dict[str, Column]:
    positive, negative, neutral = (F.col(prefix + flag) for flag in FLAGS)
    return {
        "reviews": F.count_if(is_member),
        "labeled": F.count_if(positive != negative),
        "positive": F.count_if(positive & ~negative),
        "neutral": F.count_if(neutral & ~positive & ~negative),
        "conflicting": F.count_if(positive & negative),
    }


def _domain_counts(rows: Sequence[Row], old: DomainCounts | None, append: bool) -> DomainCounts:
    """From the totals of each of its languages. An append does not change the main one."""
    main, sizes = old.language if old else DEFAULT_LANGUAGE, defaultdict[str, Counter[str]](Counter)
    if append and old:
        sizes |= {code: Counter(each.model_dump()) for code, each in old.languages.items()}
        sizes[main]["neutral"] = old.neutral
    else:
        main = main_language({row.language: row.reviews for row in rows}, main)
    sizes[main].update(dict.fromkeys(_SIZES, 0))
    for row in rows:
        sizes[row.language or main].update({size: row[size] for size in _SIZES})
    totals = {size: sum(each[size] for each in sizes.values()) for size in _SIZES}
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
