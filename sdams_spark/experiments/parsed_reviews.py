"""Reads and parses a benchmark's reviews on Spark, once, and leaves them for the driver."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.annotations import annotate
from sdams_spark.corpus.annotators import Relations
from sdams_spark.corpus.counts import deltas, tops
from sdams_spark.corpus.samples import tag_on_executors
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.experiments.dataset import TEST, TRAIN, UNLABELED, Dataset, texts_of
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading, open_inputs
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.settings.job import Settings
from sdams_spark.spark.sampling import draw, ranked
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import PAIRS, WORD_COUNTS
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

_BLITZER_FILES = {"positive.review": TRAIN, "negative.review": TRAIN, "unlabeled.review": UNLABELED}
_COLUMNS = ("domain", "split", "key", "text", "label", "fingerprint")


def load_dataset(
    data: Path,
    pools: Path | None,
    cache: Path,
    settings: Settings,
    session: Callable[[], SparkSession],
    tagged: bool = False,
) -> tuple[Dataset, Path]:
    """The dataset, and its folder in the cache. Spark starts only if there is text to parse."""
    if pools and not pools.is_dir():
        raise InputError(f"--pools is a folder with a file for each domain, and '{pools}' is not.")
    read = settings.model_dump_json(include={"read", "limits", "seed"})
    folder = cache / f"data-{digest_of([data, pools], read + Relations(settings).version)}"
    store = Store(open_storage(str(cache / "store"), None), create=True)
    folder.mkdir(exist_ok=True)
    if not (folder / "reviews.parquet").exists():
        _prepare(Warehouse(session(), store), data, pools, settings, folder)
    dataset = Dataset.read(folder)
    if not tagged:
        return dataset, folder
    if not (path := folder / "tags.parquet").exists():
        is_labeled = pc.not_equal(dataset.reviews["split"], UNLABELED).combine_chunks()
        texts = pc.if_else(is_labeled, texts_of(dataset.reviews), "")
        tags = tag_on_executors(Warehouse(session(), store), texts, settings.parse.model)
        with written_whole(path) as part:
            pq.write_table(pa.table({"tagged": tags}), part)
    reviews = dataset.reviews.append_column("tagged", pq.read_table(path)["tagged"])
    return replace(dataset, reviews=reviews), folder


def digest_of(paths: Sequence[Path | None], settings: str) -> str:
    """Changes with the settings, and with the size or time of any file under the paths."""
    files = [file for path in filter(None, paths) for file in sorted([path, *path.rglob("*")])]
    stamps = [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if file.is_file() and file.suffix != ".pyc"
    ]
    return hashlib.sha256(repr((stamps, settings)).encode()).hexdigest()[:12]


def _prepare(
    tables: Warehouse, data: Path, pools: Path | None, settings: Settings, folder: Path
) -> None:
    """Write the tables of a `Dataset`. Parsed chunks stay in the store, so this resumes."""
    limits, relations = settings.limits, Relations(settings)
    options = settings.read.model_copy(update={"use_title": False})
    with Attempt(tables.store, "benchmark", None) as attempt:
        splits = list(_open(tables.spark, data, options))
        for file in sorted(pools.glob("[!._]*")) if pools else ():
            splits += _open_file(tables.spark, file, file.name.split(".")[0], UNLABELED, options)
        rows = tables.write(_reviews(tables, splits, attempt.work), f"{attempt.work}/reviews")
        parsed = annotate(tables, relations, rows, rows.count(), limits.chunk_reviews).attach(rows)
        is_unlabeled = F.col("split") == UNLABELED
        unlabeled = parsed.where(is_unlabeled).withColumn("sign", F.lit(1).cast("long"))
        languages: dict[str, str] = defaultdict(lambda: options.language or "en")
        pairs, words = deltas.pair_counts(unlabeled), deltas.word_counts(unlabeled, languages)
        group = ["domain", "split"]
        order = [draw("key", seed=settings.seed), F.asc("label")]
        sample = ranked(parsed.where(is_unlabeled), group, order, limits.max_unlabeled).union(
            ranked(parsed.where(~is_unlabeled), group, order, limits.max_labeled)
        )
        found = {
            "pairs": tops.commonest(pairs, PAIRS, limits.max_edges),
            "words": tops.commonest(words, WORD_COUNTS, limits.max_words),
            "reviews": sample.orderBy(*group, "rank").drop("key", "rank"),
        }
        for name, frame in found.items():
            with written_whole(folder / f"{name}.parquet") as part:
                pq.write_table(frame.toArrow(), part)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the path, so that an interrupted call leaves no half."""
    yield (part := path.with_suffix(".part"))
    part.replace(path)


def _open(spark: SparkSession, data: Path, options: ReadOptions) -> Iterator[tuple[str, Reading]]:
    """Each split's name and reviews, from a folder in Blitzer's layout or from one table."""
    files = [file for file in sorted(data.glob("*/*.review")) if file.name in _BLITZER_FILES]
    for file in files:
        yield from _open_file(spark, file, file.parent.name, _BLITZER_FILES[file.name], options)
    if files:
        return
    with_domain = options.model_dump() | {"domain_column": options.domain_column or "domain"}
    for reading in open_inputs(spark, [Input(path=str(data), **with_domain)], labeled=True):
        table = reading.table
        given = F.col(f"c{table.names.index('split')}") if "split" in table.names else F.lit(TRAIN)
        split = F.when(given.isin(TEST, UNLABELED), given).otherwise(TRAIN)
        for name in (TRAIN, TEST, UNLABELED):
            yield name, replace(reading, table=replace(table, rows=table.rows.where(split == name)))


def _open_file(
    spark: SparkSession, file: Path, domain: str, split: str, options: ReadOptions
) -> list[tuple[str, Reading]]:
    source = Input(path=str(file), domain=domain, **options.model_dump())
    return [(split, each) for each in open_inputs(spark, [source], labeled=split == TRAIN)]


def _reviews(tables: Warehouse, splits: list[tuple[str, Reading]], work: str) -> DataFrame:
    """Test reviews keep their duplicates, as the protocols do; no other split has a copy of one."""
    names, readings = zip(*splits, strict=True)
    _, rows = audited_rows(readings, lambda rows: tables.write(rows, f"{work}/rows"))
    given = F.array(*map(F.lit, names))[F.col("reading")]
    letters = F.regexp_replace(F.lower("text"), "[^a-z]+", "")
    fingerprint = F.xxhash64(F.substring(F.coalesce(F.nullif(letters, F.lit("")), "text"), 1, 200))
    split = F.when(F.col("label").isNull(), UNLABELED).otherwise(given)
    rows = rows.where(F.col("reason").isNull()).withColumns(
        {"split": split, "fingerprint": fingerprint}
    )
    train, test, unlabeled = (
        rows.where(F.col("split") == name) for name in (TRAIN, TEST, UNLABELED)
    )
    unlabeled = unlabeled.join(train.union(test), "fingerprint", "left_anti")
    parts = (
        test,
        train.join(test, "fingerprint", "left_anti"),
        unlabeled.dropDuplicates(["domain", "key"]).withColumn("label", F.lit(None).cast("int")),
    )
    return reduce(DataFrame.union, (part.select(*_COLUMNS) for part in parts))
