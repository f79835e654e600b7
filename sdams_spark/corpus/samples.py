"""Hands the driver seeded samples of the reviews, bounded in number and in bytes."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sdams_spark.common.progress import spark_step
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Relations, Tags
from sdams_spark.corpus.counts.tops import of_domain
from sdams_spark.corpus.members import is_labeled
from sdams_spark.corpus.pools import lost_texts
from sdams_spark.corpus.reviews import Reviews, StoredReviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.reviews.rows import exact_key
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import Limits, ParseSettings
from sdams_spark.spark.sampling import draw, ranked
from sdams_spark.store.manifest import Corpus, Sizes
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words

Wanted = Mapping[tuple[str, bool], int]
"""A number of reviews for each (name of a model, is labeled)."""
Group = TypeVar("Group")

_STRATUM = ["domain", "language", "label"]
_DEFAULT_BYTES = Limits().max_sampled_bytes


def collect_samples(
    reviews: Reviews, limits: Limits, targets: Collection[str], seed: int
) -> tuple[list[DomainText], list[str]]:
    """Each model's aggregates and sample, and a note for each cap that applied."""
    sizes, notes = sample_sizes(reviews.corpus, limits, targets)
    with spark_step(f"Collecting {sum(sizes.values()):,} reviews to learn from"):
        samples = collect_domains(reviews, sizes, seed, limits.max_sampled_bytes)
    for sample in samples:
        wanted = sum(sizes.get((sample.name, labeled), 0) for labeled in (True, False))
        if (taken := len(sample.labeled) + len(sample.unlabeled)) < wanted:
            notes.append(
                f"The reviews of '{sample.name}' are long, so its sample is {taken:,}, "
                f"not {wanted:,} (limits.max_sampled_bytes)."
            )
    return samples, notes


def sample_sizes(
    corpus: Corpus, limits: Limits, targets: Collection[str]
) -> tuple[Wanted, list[str]]:
    """How many reviews to take, and a note for each cap."""
    available = {}
    for name, (domain, _, counts) in corpus.parts.items():
        available[name, True] = counts.labeled
        if domain in targets or counts.labeled:
            available[name, False] = counts.reviews - counts.labeled
    caps = {True: limits.max_labeled, False: limits.max_unlabeled}
    capped = {group: min(count, caps[group[1]]) for group, count in available.items()}
    sizes = _shared_out(limits.max_sampled, capped)
    notes = [
        f"'{name}' is sampled: {size:,} of its {available[name, labeled]:,} "
        f"{'labeled' if labeled else 'unlabeled'} reviews (see [limits])."
        for (name, labeled), size in sizes.items()
        if size < available[name, labeled]
    ]
    return sizes, notes


def collect_domains(
    reviews: Reviews, sizes: Wanted, seed: int, max_bytes: int = _DEFAULT_BYTES
) -> list[DomainText]:
    """The aggregates with samples of these sizes, in a random order that only the seed decides.

    The two classes share a domain's labeled sample evenly, so all of a rare one is kept.
    """
    corpus = reviews.corpus
    sample = _draw(reviews, _quotas(corpus, sizes, max_bytes), seed).toArrow()
    if len(sample) != sum(sizes.values()) and isinstance(reviews, StoredReviews):
        raise lost_texts(reviews.warehouse)

    domains, wholes = [], {each.name: each for each in reviews.aggregates()}
    for name, (domain, language, counts) in corpus.parts.items():
        whole = wholes[domain]
        rows = of_domain(sample, domain).filter(pc.field("language") == language).drop_null()
        rows = rows.sort_by([("order", "ascending"), ("rank", "ascending"), ("label", "ascending")])
        labeled, unlabeled = (
            rows.filter(f(pc.field("label"), 0)) for f in (pc.not_equal, pc.equal)
        )
        is_main = language == whole.language
        domains.append(
            DomainText(
                name,
                labeled["text"].combine_chunks(),
                labeled["label"].to_numpy().astype(float),
                unlabeled["text"].combine_chunks(),
                whole.pairs if language in Relations.languages else whole.pairs[:0],
                whole.words if is_main else word_counts(rows["text"].combine_chunks(), language),
                counts.reviews,
                language,
                (counts.positive, counts.labeled - counts.positive),
            )
        )
    return domains


def word_counts(texts: pa.Array, language: str) -> pa.Table:
    """The store has those of each domain's main language. For another, its sample's will do."""
    words, counts = count_words(current_spec(language), texts)
    table = pa.table({"term": words, "count": counts.astype(np.int64)})
    commonest = table.sort_by([("count", "descending"), ("term", "ascending")])
    return commonest[: Limits().max_words].sort_by("term")


def tag_on_executors(warehouse: Warehouse, texts: pa.Array, model: str) -> pa.ListArray:
    """Each text's words with their tag groups."""
    tags = Tags(Settings(parse=ParseSettings(model=model)))
    rows = warehouse.spark.createDataFrame(pa.table({"row": np.arange(len(texts)), "text": texts}))
    rows = rows.withColumn("key", exact_key(F.col("text")))
    tagged = annotate(warehouse, tags, rows, len(texts)).attach(rows.drop("text"))
    return tagged.toArrow().sort_by("row")[tags.name].combine_chunks()


def _shared_out(total: int, wanted: Mapping[Group, int]) -> dict[Group, int]:
    """Small groups stay whole, and the large ones share what is left of the total."""
    sizes = dict(wanted)
    for position, group in enumerate(sorted(wanted, key=wanted.__getitem__)):
        sizes[group] = min(wanted[group], total // (len(wanted) - position))
        total -= sizes[group]
    return sizes


def _classes(counts: Sizes, labeled: bool) -> Counter[int]:
    """How many reviews have the labels 1 and -1, or else none: 0."""
    if labeled:
        return Counter({1: counts.positive, -1: counts.labeled - counts.positive})
    return Counter({0: counts.reviews - counts.labeled})


def _quotas(corpus: Corpus, sizes: Wanted, max_bytes: int) -> pa.Table:
    """For each stratum: the reviews and bytes to take, and what share of them that is."""
    bytes_per_review = max_bytes / max(sum(sizes.values()), 1)
    parts, quotas = corpus.parts, []
    for (name, labeled), size in sizes.items():
        domain, language, counts = parts[name]
        available = _classes(counts, labeled)
        quotas += [
            {
                "domain": domain,
                "language": language,
                "label": label,
                "size": quota,
                "bytes": quota * bytes_per_review,
                "share": quota / max(available[label], 1),
            }
            for label, quota in _shared_out(size, available).items()
        ]
    return pa.Table.from_pylist(quotas)


def _draw(reviews: Reviews, quotas: pa.Table, seed: int) -> DataFrame:
    """domain, language, label, rank, order, text. Beyond a quota's bytes, the text is null."""
    label = F.when(~is_labeled(), 0).when(F.col("positive"), 1).otherwise(-1).cast("long")
    members = reviews.members.withColumns({"label": label, "draw": draw("key", seed=seed)})
    sizes = quotas["size"].to_pylist()
    first = ranked(members, _STRATUM, [F.asc("draw"), F.asc("key")], max(*sizes, 1))
    wanted = F.broadcast(members.sparkSession.createDataFrame(quotas))
    chosen = first.join(wanted, _STRATUM, "inner").where(F.col("rank") <= F.col("size"))

    so_far = F.sum(F.octet_length("text")).over(Window.partitionBy(_STRATUM).orderBy("rank"))
    fits = (so_far <= F.col("bytes")) | (F.col("rank") == 1)
    # If a tenth of a class is taken, its draws are below 0.1. Dividing by that share puts both
    # classes on 0 to 1, so that any first part of the sample has them in the same proportion.
    order = F.col("draw") / F.col("share")
    return reviews.with_texts(chosen, sum(sizes)).select(
        *_STRATUM, "rank", order.alias("order"), F.when(fits, F.col("text")).alias("text")
    )
