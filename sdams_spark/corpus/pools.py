"""Spark's lookups and writes in the pools: the tables of texts and annotations, by key."""

from collections.abc import Sequence

from pyspark.sql import DataFrame

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.members import language_or_main
from sdams_spark.corpus.warehouse import Warehouse, few
from sdams_spark.store import pools
from sdams_spark.store.manifest import MEMBERS, Corpus
from sdams_spark.store.pools import Pool

TEXT_SCHEMA = "key binary, text string"
_SEGMENT_FILE_BYTES = 2**26


def stored_members(warehouse: Warehouse, corpus: Corpus) -> DataFrame:
    """domain, key, positive, negative, neutral, and language: the main one where it is in doubt."""
    members = warehouse.of_corpus(corpus, MEMBERS)
    return members.withColumn("language", language_or_main(corpus.main_languages))


def stored_reviews(warehouse: Warehouse, corpus: Corpus, domain: str) -> DataFrame:
    """A domain's members, with their `text`."""
    corpus.require(domain)
    members = stored_members(warehouse, corpus)
    return with_texts(warehouse, members.where(members["domain"] == domain))


def stored_texts(warehouse: Warehouse) -> DataFrame:
    """key, text. Keys may repeat."""
    return warehouse.read(TEXT_SCHEMA, *Pool(warehouse.store).segments())


def with_texts(warehouse: Warehouse, wanted: DataFrame, at_most: int | None = None) -> DataFrame:
    """Those of the `wanted` rows whose key is stored, with their `text`."""
    found = look_up(stored_texts(warehouse), wanted, at_most)
    return wanted.join(found, "key").select(*wanted.columns, "text")


def lost_texts(warehouse: Warehouse) -> InputError:
    return warehouse.store.damaged(pools.TEXTS, "has lost the text of some reviews")


def look_up(pool: DataFrame, wanted: DataFrame, at_most: int | None) -> DataFrame:
    """One row of the pool for each key of `wanted`, which has `at_most` rows."""
    return pool.join(few(wanted.select("key"), at_most), "key", "left_semi").dropDuplicates(["key"])


def unseen(
    warehouse: Warehouse, segments: Sequence[str], rows: DataFrame, at_most: int
) -> DataFrame:
    """The rows whose key is in none of the segments."""
    if not segments:
        return rows
    keys = warehouse.read("key binary", *segments)
    seen = keys.join(few(rows.select("key"), at_most), "key", "left_semi")
    return rows.join(few(seen, at_most), "key", "left_anti")


def add_texts(warehouse: Warehouse, rows: DataFrame, at_most: int, append: bool) -> None:
    """An append does not search the pool first: few of its texts are there, and keys may repeat."""
    pool = Pool(warehouse.store)
    new = unseen(warehouse, [] if append else pool.segments(), rows.select("key", "text"), at_most)
    warehouse.save(new, segment := pool.new_segment())
    pools.mark(warehouse.store, segment)


def rewrite(
    warehouse: Warehouse, pool: Pool, segments: Sequence[str], among: DataFrame | None = None
) -> str:
    """Write the segments as a new one, not yet marked, with each key once and in few files."""
    column = pool.name if pool.version else "text"
    rows = warehouse.read(None, *segments).select("key", column)
    if among is not None:
        rows = rows.join(among, "key", "left_semi")
    files = sum(map(warehouse.store.table_bytes, segments)) // _SEGMENT_FILE_BYTES + 1
    warehouse.save(
        rows.repartition(files, "key").dropDuplicates(["key"]), new := pool.new_segment()
    )
    return new
