"""The store's Parquet tables, as Spark reads and writes them."""

from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from sdams_spark.reviews.files.listing import literal
from sdams_spark.spark.session import shuffle_partitions
from sdams_spark.store.manifest import MEMBERS, PAIRS, WORD_COUNTS, Corpus, Layers
from sdams_spark.store.pools import worth_merging
from sdams_spark.store.store import Store, corpus_path


class Layout(NamedTuple):
    schema: str
    keys: list[str]
    values: list[str]
    combine: str = "max"
    """How the values of a row that is in several layers become one."""


LAYOUTS = {
    MEMBERS: Layout(
        "domain string, key binary, positive boolean, negative boolean, neutral boolean, "
        "language string",
        ["domain", "key"],
        ["positive", "negative", "neutral", "language"],
    ),
    PAIRS: Layout(
        "domain string, term_a string, term_b string, coherent long, opposite long",
        ["domain", "term_a", "term_b"],
        ["coherent", "opposite"],
    ),
    WORD_COUNTS: Layout(
        "domain string, term string, count long", ["domain", "term"], ["count"], "sum"
    ),
}
_WRITING = {
    "maxRecordsPerFile": "1000000",  # The driver reads some tables a file at a time.
    # Neither _SUCCESS nor .crc files: manifests say what is whole, and pages have checksums.
    "mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "fs.file.impl.disable.cache": "true",
}
_READING = {"parquet.page.verify-checksum.enabled": "true"}
_BROADCAST_KEYS = 300_000


@dataclass(frozen=True)
class Warehouse:
    """Intermediate results are written, not cached: that survives the loss of an executor."""

    spark: SparkSession
    store: Store

    def read(self, schema: str | StructType | None, *folders: str) -> DataFrame:
        if not folders:
            no_rows = f"inline(cast(null as array<struct<{schema}>>))"
            return self.spark.range(0).selectExpr(no_rows).where("false")  # Spark prunes it.
        reader = self.spark.read.options(**_READING)
        paths = [literal(self.store.uri(folder)) for folder in folders]
        return (reader.schema(schema) if schema else reader).parquet(*paths)

    def save(self, frame: DataFrame, folder: str, partition_by: str | None = None) -> None:
        writer = frame.write.options(**_WRITING)
        writer.parquet(self.store.uri(folder), mode="overwrite", partitionBy=partition_by)

    def write(self, frame: DataFrame, folder: str) -> DataFrame:
        """Save the frame, and return what was written."""
        self.save(frame, folder)
        return self.read(frame.schema, folder)

    def of_corpus(
        self, corpus: Corpus | None, name: str, among: DataFrame | None = None
    ) -> DataFrame:
        """One of a corpus's tables, or its rows with the keys of `among`; empty if no corpus."""
        return self.of_layers(name, corpus.layers.get(name, {}) if corpus else {}, among)

    def of_layers(self, name: str, layers: Layers, among: DataFrame | None = None) -> DataFrame:
        rows = self.read(LAYOUTS[name].schema, *self.store.checked_layers(name, layers))
        if name == MEMBERS:
            rows = rows.fillna(False, ["neutral"])  # Format 1 has none.
        if among is not None:
            rows = rows.join(among, LAYOUTS[name].keys, "left_semi")
        return _combined(rows, name) if len(layers) > 1 else rows

    def add_layer(self, rows: DataFrame, corpus: str, name: str, below: Layers) -> Layers:
        """Write a corpus's own part of a table. Small layers below it are merged into it."""
        merged = {id: below[id] for id in worth_merging(below)}
        if merged:
            rows = _combined(rows.union(self.of_layers(name, merged)), name)
        self.save(rows, folder := corpus_path(corpus, name))
        kept = {id: size for id, size in below.items() if id not in merged}
        return kept | {corpus: self.store.table_bytes(folder)}

    def tasks_for(self, reviews: int) -> int:
        """How many tasks to spread Python work over."""
        return max(1, min(shuffle_partitions(self.spark), reviews // 200))


def few(keys: DataFrame, at_most: int | None) -> DataFrame:
    """Keys for a join with a large table. A few are broadcast, so that it is not shuffled."""
    return F.broadcast(keys) if at_most is not None and at_most <= _BROADCAST_KEYS else keys


def _combined(rows: DataFrame, name: str) -> DataFrame:
    _, keys, values, combine = LAYOUTS[name]
    return rows.groupBy(keys).agg(*(F.expr(f"{combine}({each}) as {each}") for each in values))
