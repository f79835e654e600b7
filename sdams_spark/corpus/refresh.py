"""Builds a new corpus from the inputs, doing work only for the reviews that changed."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from sdams_spark.common.progress import spark_step
from sdams_spark.corpus import annotators, members, pools
from sdams_spark.corpus.annotations import warm_up
from sdams_spark.corpus.counts import deltas
from sdams_spark.corpus.counts.update import CountUpdate, add_comparisons
from sdams_spark.corpus.members import IDENTITY, VALUES, Census
from sdams_spark.corpus.warehouse import Warehouse, few
from sdams_spark.privacy.masking import mask
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.table import EXCERPT_CHARS
from sdams_spark.settings.job import Settings
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.spark.threads import at_once
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import MEMBERS, SET_ASIDE, Corpus, RefreshCounts
from sdams_spark.store.pools import merge_small_segments

_DUPLICATE = "duplicate"


class Refresh:
    """Reads the inputs once. `build` can then be called on any base."""

    def __init__(
        self, tables: Warehouse, attempt: Attempt, readings: Sequence[Reading], settings: Settings
    ) -> None:
        self._warehouse, self._attempt, self._settings = tables, attempt, settings
        registered = (make(settings) for make in annotators.ANNOTATORS)
        self._annotators = [each for each in registered if each.in_refresh]
        said = {each.source.language for each in readings}
        needed = [each for each in self._annotators if said & {None, *each.languages}]
        read = partial(audited_rows, readings, partial(self._stage, name="rows"))
        with spark_step("Reading the inputs"):
            audited, _ = at_once(tables.spark, read, partial(warm_up, tables, needed))
        self._inputs, self.rows = audited
        self._read = sum(each.rows for each in self._inputs)

    def build(self, base: Corpus | None) -> Corpus:
        """The corpus that the inputs define, or with `append` that they add to `base`."""
        warehouse, settings, append = self._warehouse, self._settings, self._settings.append
        given = few(self.rows.select(IDENTITY), self._read) if append else None
        stored = warehouse.of_corpus(base, MEMBERS, among=given)
        with spark_step("Finding the reviews that are new"):
            changes = self._stage(members.compare(self.rows, stored, append), "changes")
        census = members.take_census(changes, base, append, settings.limits.max_domains)
        corpus = self._described(census, base)
        counts = CountUpdate(warehouse, self._attempt.work, settings, corpus, base, changes, census)
        steps: list[Callable[[], None]] = [
            partial(counts.annotate, self._annotators),
            counts.count_words,
            partial(self._write_members, changes, corpus, base),
            partial(self._write_set_aside, changes, corpus),
        ]
        if added := census.added:
            steps += [partial(pools.add_texts, warehouse, changes.where("sign = 1"), added, append)]
        is_annotated = any(domain.annotations for domain in corpus.domains.values())
        with nullcontext() if is_annotated else spark_step("Counting words"):  # One bar at a time.
            at_once(warehouse.spark, *steps)
        corpus.notes.sort()
        merge_small_segments(self._attempt, partial(pools.rewrite, warehouse))
        add_comparisons(warehouse.store, corpus, base)
        return corpus

    def _described(self, census: Census, base: Corpus | None) -> Corpus:
        """The new corpus, with no tables yet."""
        for domain in census.domains.values():
            domain.tokens = deltas.tokens_of(domain.language)
            domain.annotations = {
                each.name: each.version
                for each in self._annotators
                if set(domain.modelled) & set(each.languages)
            }
        reasons = sum((Counter(each.set_aside) for each in self._inputs), Counter())
        reasons += Counter({_DUPLICATE: census.duplicates})
        refresh = RefreshCounts(
            inputs=self._inputs,
            read=self._read,
            kept=census.kept,
            set_aside=dict(sorted(reasons.items())),
            added=census.added,
            removed=census.removed,
            parsed=0,
            conflicting_labels=census.conflicting,
        )
        corpus = Corpus(id=self._attempt.id, domains=census.domains, refresh=refresh)
        if base:
            corpus.last_removal = corpus.id if refresh.removed else base.last_removal
        corpus.notes += _notes_on_missing_graphs(corpus, self._settings) + _notes_on_unread(corpus)
        return corpus

    def _write_members(self, changes: DataFrame, corpus: Corpus, base: Corpus | None) -> None:
        below = base.layers[MEMBERS] if base and self._settings.append else {}
        rows = changes.where("is_member").select(*IDENTITY, *VALUES)
        corpus.layers[MEMBERS] = self._warehouse.add_layer(rows, corpus.id, MEMBERS, below)

    def _write_set_aside(self, changes: DataFrame, corpus: Corpus) -> None:
        """file, domain, reason, excerpt: of each unusable row, and each copy but the first."""
        if not corpus.refresh.set_aside:
            return
        kept = changes.where(F.col("was_member") & F.lit(self._settings.append))
        copies = self.rows.where("reason is null").select(*IDENTITY, "file")
        copies = copies.union(kept.select(*IDENTITY, F.lit(None)))
        copy = F.row_number().over(Window.partitionBy(IDENTITY).orderBy(F.asc_nulls_first("file")))
        repeats = copies.withColumn("copy", copy).where("copy > 1")
        reason, nothing = F.lit(_DUPLICATE).alias("reason"), F.lit(None).cast("string")
        rows = repeats.select("file", "domain", reason, nothing.alias("excerpt"))
        if corpus.refresh.set_aside.keys() != {_DUPLICATE}:  # Copies have no excerpt to mask.
            excerpt = F.coalesce("excerpt", F.substring("text", 1, EXCERPT_CHARS))
            masked = on_texts(mask, pa.string(), excerpt)
            unusable = self.rows.where("reason is not null")
            rows = rows.union(unusable.select("file", "domain", "reason", masked))
        corpus.layers[SET_ASIDE] = self._warehouse.add_layer(rows, corpus.id, SET_ASIDE, {})

    def _stage(self, frame: DataFrame, name: str) -> DataFrame:
        return self._warehouse.write(frame, f"{self._attempt.work}/{name}")


def _notes_on_unread(corpus: Corpus) -> list[str]:
    return [
        f"Most reviews of {name!r} are in no language that sdams reads, and get no label. If they "
        "have labels, --language en lets a model learn from those: give it to every command."
        for name, domain in corpus.domains.items()
        if 2 * sum(domain.languages[code].reviews for code in domain.modelled) < domain.reviews
    ]


def _notes_on_missing_graphs(corpus: Corpus, settings: Settings) -> list[str]:
    if not settings.graph:
        return ["No review was parsed, so there is no graph of related words (--no-graph)."]
    relations, notes = annotators.Relations(settings), []
    parsed = set(relations.languages)
    foreign = [name for name, each in corpus.domains.items() if parsed.isdisjoint(each.modelled)]
    if foreign:
        notes.append(
            f"Only English is parsed, so {', '.join(foreign)} got no graph of related words."
        )
    if len(foreign) < len(corpus.domains) and relations.missing_model:
        notes.append(f"There is no graph of related words. {relations.missing_model}")
    return notes
