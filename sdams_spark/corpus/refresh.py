"""From the inputs to a new corpus, at the cost of only what changed."""

from collections.abc import Sequence
from functools import partial

import pyarrow.compute as pc
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from sdams_spark.common.progress import log
from sdams_spark.corpus import collect, counts, members
from sdams_spark.corpus.comparison import add_comparisons
from sdams_spark.corpus.parsed import FOLDER, ParsedReviews, parse_in_chunks, parser_id
from sdams_spark.corpus.warehouse import SCHEMAS, Warehouse
from sdams_spark.reviews.audit import audited_rows
from sdams_spark.reviews.rows import Reading
from sdams_spark.reviews.summary import log_reading
from sdams_spark.settings.job import Settings
from sdams_spark.spark.threads import side_by_side
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.input_counts import InputCounts
from sdams_spark.store.manifest import Corpus, RefreshCounts
from sdams_spark.store.store import corpus_path
from sdams_spark.store.weights import to_parquet

_SET_ASIDE = "set_aside"


class Refresh:
    """Reads the inputs once. `build` can then be called on any base."""

    def __init__(
        self, tables: Warehouse, attempt: Attempt, readings: Sequence[Reading], settings: Settings
    ) -> None:
        self._tables, self._settings = tables, settings
        self._id, self._work = attempt.id, attempt.work
        self._parser = parser_id(settings.parse)
        self._rows, self._inputs = self._read(readings)

    def build(self, base: Corpus | None) -> Corpus:
        """The corpus that the inputs define, or with `append` that they add to `base`."""
        tables, settings = self._tables, self._settings
        kept = tables.of_corpus(base if settings.append else None, "members")
        after = self._write(members.merged_members(self._rows, kept), "members")
        domains, conflicting = members.count_members(after, settings.limits.max_domains)
        set_aside = self._write(members.rows_set_aside(self._rows, kept), _SET_ASIDE)
        reasons = dict(sorted(map(tuple, set_aside.groupBy("reason").count().collect())))

        pool = ParsedReviews(tables)
        parsed = self._parse_new(after, pool)
        added, removed = self._count(after, pool, base)
        # A `clean` that began before this job may have withdrawn markers that the job relies on.
        pool.mark(pool.chunks_by(self._parser))

        read = sum(each.rows for each in self._inputs)
        table_names = (*SCHEMAS, _SET_ASIDE, collect.TOP_PAIRS, collect.TOP_WORDS)
        corpus = Corpus(
            id=self._id,
            parser=self._parser,
            domains=domains,
            refresh=RefreshCounts(
                inputs=self._inputs,
                read=read,
                kept=read - sum(reasons.values()),
                set_aside=reasons,
                added=added,
                removed=removed,
                parsed=parsed,
                conflicting_labels=conflicting,
            ),
            term_similarity={},
            sentiment_similarity={},
            table_bytes={},
            notes=[],
        )
        self._prune(corpus)
        corpus.table_bytes = {n: tables.store.table_bytes(self._path(n)) for n in table_names}
        add_comparisons(tables.store, corpus, base)
        return corpus

    def _read(self, readings: Sequence[Reading]) -> tuple[DataFrame, list[InputCounts]]:
        log.info("Reading the inputs")
        stage = partial(self._tables.write, folder=f"{self._work}/rows")
        inputs, rows = audited_rows(readings, stage)
        for each in inputs:
            log_reading(each)
        return rows, inputs

    def _parse_new(self, corpus_members: DataFrame, pool: ParsedReviews) -> int:
        keys = corpus_members.select("key").distinct()
        new = keys.join(pool.read(self._parser), "key", "left_anti")
        new = self._tables.write(new, f"{self._work}/new")
        total = new.count()
        log.info("%s reviews are new to the parser", f"{total:,}")
        if not total:
            return 0
        texts = self._rows.select("key", "text")
        if self._settings.append:  # After a change of parser, history's text comes from the pool.
            stale = set(pool.chunks) - set(pool.chunks_by(self._parser))
            for parser in {chunk.rpartition("-")[2] for chunk in stale}:
                texts = texts.union(pool.read(parser).select("key", "text"))
        texts = texts.join(new, "key", "left_semi").dropDuplicates(["key"])
        settings, size = self._settings.parse, self._settings.limits.chunk_reviews
        for chunk in parse_in_chunks(self._tables, texts, total, settings, size, self._work):
            pool.add(chunk, self._id, self._parser)
        return total

    def _count(self, after: DataFrame, pool: ParsedReviews, base: Corpus | None) -> tuple[int, int]:
        """Write the pair and word counts, and return how many members came and went."""
        log.info("Counting relations and words")
        tables = self._tables
        changes = members.changed_members(tables.of_corpus(base, "members"), after)
        changes = tables.write(changes, f"{self._work}/changes")
        signs = dict(map(tuple, changes.groupBy("sign").count().collect()))
        expected = sum(signs.values())
        if base and base.parser != self._parser:
            base, expected = None, after.count()
            changes = after.select("domain", "key", F.lit(1).cast("long").alias("sign"))

        found = Observation()
        relations = pool.lookup(changes, "relations", self._parser).observe(found, F.count("*"))
        texts = pool.lookup(changes, "text", self._parser)
        updated = {
            "pairs": counts.updated_pairs(tables.of_corpus(base, "pairs"), relations),
            "words": counts.updated_words(tables.of_corpus(base, "words"), texts),
        }
        side_by_side(tables.spark, lambda name: self._write(updated[name], name), updated)
        if expected and sum(found.get.values()) < expected:
            raise tables.store.damaged(FOLDER, "has lost the text of some reviews")
        return signs.get(1, 0), signs.get(-1, 0)

    def _prune(self, corpus: Corpus) -> None:
        """Keep, beside the full counts, the part of them that the driver may hold."""
        tables, limits = self._tables, self._settings.limits
        pairs, words = (tables.read(SCHEMAS[name], self._path(name)) for name in ("pairs", "words"))
        tops = (
            collect.top_pairs(pairs, limits.max_edges),
            collect.top_words(words, limits.max_words),
        )
        top_pairs, top_words = side_by_side(tables.spark, lambda top: top.toArrow(), tops)
        for name, kept, field, limit in (
            (collect.TOP_PAIRS, top_pairs, "edges", limits.max_edges),
            (collect.TOP_WORDS, top_words, "words", limits.max_words),
        ):
            tables.store.storage.write(f"{self._path(name)}/top.parquet", to_parquet(kept))
            tally = pc.value_counts(kept["domain"]).to_pylist()
            sizes = {each["values"]: each["counts"] for each in tally}
            for domain, size in sizes.items():
                setattr(corpus.domains[domain], field, size)
            if capped := sorted(domain for domain, size in sizes.items() if size == limit):
                corpus.notes.append(
                    f"Training uses the {limit:,} commonest {field} of {', '.join(capped)} "
                    f"(limits.max_{field})."
                )

    def _write(self, frame: DataFrame, name: str) -> DataFrame:
        return self._tables.write(frame, self._path(name))

    def _path(self, name: str) -> str:
        return corpus_path(self._id, name)
