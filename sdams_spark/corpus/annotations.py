"""Runs an annotator on the executors, on the texts that it has not seen, and keeps the results."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.progress import progress
from sdams_spark.corpus.annotators import Annotator
from sdams_spark.corpus.pools import TEXT_SCHEMA, look_up, unseen
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.settings.sections import Limits
from sdams_spark.store.pools import Pool, mark
from sdams_spark.text.batching import batches

_DEFAULT_CHUNK = Limits().chunk_reviews


@dataclass(frozen=True)
class Annotated:
    """What an annotator found in some texts."""

    found: DataFrame
    """key, and the annotator's column: one row for each of the texts."""
    new: int
    """How many texts the annotator had not seen."""

    def attach(self, rows: DataFrame) -> DataFrame:
        """Rows that have the `key` of one of those texts, with the annotator's column."""
        return rows.join(self.found, "key").select(*rows.columns, self.found.columns[1])


def annotate(
    warehouse: Warehouse,
    annotator: Annotator,
    texts: DataFrame,
    at_most: int,
    chunk_reviews: int = _DEFAULT_CHUNK,
) -> Annotated:
    """`texts` has key and text, in `at_most` rows, which may repeat and need not be in any corpus.

    Each chunk counts as soon as it is written, so a killed job resumes.
    """
    store, schema = warehouse.store, f"key binary, {annotator.name} {annotator.kind}"

    def run(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in (part for batch in stream for part in batches(batch) if len(part)):
            yield pa.record_batch([part["key"], annotator(part["text"])], ["key", annotator.name])

    pool, count = Pool(store, annotator.name, annotator.version), ceil(at_most / chunk_reviews)
    old, new = pool.segments(), {}
    missing = unseen(warehouse, old, texts.select("key", "text"), at_most)
    with (
        _in_chunks(warehouse, pool, missing, count) as chunks,
        progress(f"Finding {annotator.name} in {at_most:,} reviews", len(chunks)) as bar,
    ):
        for chunk in chunks:
            # Spreading by key keeps tasks even, whichever domain or file the reviews came from.
            spread = chunk.repartition(warehouse.tasks_for(at_most // count), "key")
            segment = pool.new_segment()
            with bar.part(1):
                warehouse.save(spread.dropDuplicates(["key"]).mapInArrow(run, schema), segment)
            if rows := store.table_rows(segment):
                mark(store, segment)
                new[segment] = rows
            else:
                store.storage.delete(segment)
    found = warehouse.read(schema, *new)
    if old and sum(new.values()) < at_most:  # Some results may be in the old segments.
        found = look_up(warehouse.read(schema, *new, *old), texts, at_most)
    return Annotated(found, sum(new.values()))


def warm_up(warehouse: Warehouse, annotators: Collection[Annotator]) -> None:
    """Have the executors' Python workers, which Spark reuses, load the annotators' models."""

    def load(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for annotator in annotators:
            annotator(pa.array(["Good and cheap."]))
        yield from stream

    if annotators:
        warehouse.spark.range(1000).mapInArrow(load, "id long").collect()


@contextmanager
def _in_chunks(
    warehouse: Warehouse, pool: Pool, texts: DataFrame, count: int
) -> Iterator[list[DataFrame]]:
    if count <= 1:
        yield [texts] * count
        return
    folder, storage = pool.new_segment(), warehouse.store.storage  # Stays temporary.
    try:
        numbered = texts.withColumn("chunk", F.pmod(F.xxhash64("key"), F.lit(count)))
        warehouse.save(numbered, folder, partition_by="chunk")
        names = [name for name, *_ in storage.entries(folder) if name.startswith("chunk=")]
        yield [warehouse.read(TEXT_SCHEMA, f"{folder}/{name}") for name in names]
    finally:
        storage.delete(folder)
