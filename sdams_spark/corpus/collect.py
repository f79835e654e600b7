"""Hands the driver what it may hold: the commonest pairs and words, and seeded samples."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sdams_spark.corpus.members import is_labeled
from sdams_spark.corpus.parsed import FOLDER, ParsedReviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.encoding import DomainText
from sdams_spark.settings.limits import Limits
from sdams_spark.store.manifest import Corpus
from sdams_spark.store.store import Store
from sdams_spark.text.features import batches

TOP_PAIRS, TOP_WORDS = "top_pairs", "top_words"


def top_pairs(pairs: DataFrame, limit: int) -> DataFrame:
    seen = F.col("coherent") + F.col("opposite")
    return _first_of_each(pairs, ["domain"], [seen.desc(), F.asc("term_a"), F.asc("term_b")], limit)


def top_words(words: DataFrame, limit: int) -> DataFrame:
    return _first_of_each(words, ["domain"], [F.desc("count"), F.asc("term")], limit)


def aggregates(store: Store, corpus: Corpus) -> list[DomainText]:
    """Every domain with its pruned graph and word counts, but no reviews. Needs no Spark."""
    pairs, words = (
        pa.concat_tables(store.read_table(corpus, name)) for name in (TOP_PAIRS, TOP_WORDS)
    )
    nothing = pa.array([], pa.string())
    return [
        DomainText(
            name,
            nothing,
            np.empty(0),
            nothing,
            _of_domain(pairs, name).sort_by([("term_a", "ascending"), ("term_b", "ascending")]),
            _of_domain(words, name).sort_by("term"),
            counts.reviews,
            counts.language,
        )
        for name, counts in corpus.domains.items()
    ]


def sample_sizes(
    corpus: Corpus, limits: Limits, targets: Collection[str]
) -> tuple[dict[tuple[str, bool], int], list[str]]:
    """How many reviews to take of each (domain, is labeled), and a note for each cap."""
    available = {}
    for name, counts in corpus.domains.items():
        available[name, True] = counts.labeled
        if name in targets or counts.labeled:
            available[name, False] = counts.reviews - counts.labeled
    caps = {True: limits.max_labeled, False: limits.max_unlabeled}
    sizes = {group: min(count, caps[group[1]]) for group, count in available.items()}

    # Small groups stay whole, and the large ones share what is left of the total.
    left = limits.max_sampled
    for position, group in enumerate(sorted(sizes, key=lambda group: sizes[group])):
        sizes[group] = min(sizes[group], left // (len(sizes) - position))
        left -= sizes[group]
    notes = [
        f"'{name}' is sampled: {size:,} of its {available[name, labeled]:,} "
        f"{'labeled' if labeled else 'unlabeled'} reviews (see [limits])."
        for (name, labeled), size in sizes.items()
        if size < available[name, labeled]
    ]
    return sizes, notes


def collect_domains(
    tables: Warehouse, corpus: Corpus, sizes: Mapping[tuple[str, bool], int], seed: int
) -> list[DomainText]:
    """The aggregates with samples of these sizes, in a random order that only the seed decides."""
    members = tables.of_corpus(corpus, "members").withColumns(
        {"labeled": is_labeled(), "draw": F.xxhash64("key", F.lit(seed))}
    )
    wanted = F.broadcast(
        tables.spark.createDataFrame(
            pa.table(
                {
                    "domain": [domain for domain, _ in sizes],
                    "labeled": [labeled for _, labeled in sizes],
                    "size": list(sizes.values()),
                }
            )
        )
    )
    group = ["domain", "labeled"]
    first = ranked(members, group, [F.asc("draw"), F.asc("key")], max(sizes.values()))
    chosen = first.join(wanted, group, "inner").where(F.col("rank") <= F.col("size"))
    chosen = F.broadcast(chosen.select(*group, "key", "positive", "rank"))
    sample = ParsedReviews(tables).lookup(chosen, "text").drop("key").toArrow()
    if len(sample) != sum(sizes.values()):
        raise tables.store.damaged(FOLDER, "has lost the text of some reviews")

    domains = []
    for domain in aggregates(tables.store, corpus):
        rows = _of_domain(sample, domain.name).sort_by("rank")
        labeled, unlabeled = rows.filter(pc.field("labeled")), rows.filter(~pc.field("labeled"))
        domains.append(
            replace(
                domain,
                labeled=labeled["text"].combine_chunks(),
                labels=np.where(labeled["positive"].to_numpy(), 1.0, -1.0),
                unlabeled=unlabeled["text"].combine_chunks(),
            )
        )
    return domains


def tag_on_executors(tables: Warehouse, texts: pa.Array, model: str) -> pa.ListArray:
    """Each text's words with their tag groups."""

    def tag(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from sdams_spark.text.parse import tag_words

        for part in (part for batch in stream for part in batches(batch)):
            yield pa.record_batch([part["row"], tag_words(part["text"], model)], ["row", "terms"])

    rows = tables.spark.createDataFrame(pa.table({"row": np.arange(len(texts)), "text": texts}))
    spread = rows.repartition(tables.tasks_for(len(texts)))
    tagged = spread.mapInArrow(tag, "row long, terms array<string>")
    return tagged.toArrow().sort_by("row")["terms"].combine_chunks()


def ranked(rows: DataFrame, group: list[str], order: list[Column], limit: int) -> DataFrame:
    """The first rows of each group, with their `rank`."""
    # With a constant limit, Spark prunes in each task, so one large domain makes no large task.
    rank = F.row_number().over(Window.partitionBy(group).orderBy(order))
    return rows.withColumn("rank", rank).where(F.col("rank") <= limit)


def _first_of_each(rows: DataFrame, group: list[str], order: list[Column], limit: int) -> DataFrame:
    return ranked(rows, group, order, limit).drop("rank")


def _of_domain(table: pa.Table, name: str) -> pa.Table:
    return table.filter(pc.field("domain") == name).drop_columns("domain")
