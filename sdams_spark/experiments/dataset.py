"""A benchmark's reviews: read and parsed on Spark once, then split on the driver for each trial."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from pathlib import Path

import numpy as np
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
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.model.linear import Vector
from sdams_spark.reviews.accounting import audited_rows
from sdams_spark.reviews.readings import Reading, open_inputs
from sdams_spark.settings.inputs import Input, ReadOptions
from sdams_spark.settings.job import Settings
from sdams_spark.spark.sampling import draw, ranked
from sdams_spark.store.attempt import Attempt
from sdams_spark.store.manifest import PAIRS, WORD_COUNTS
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.vocabulary import count_words

TRAIN, TEST, UNLABELED = "train", "test", "unlabeled"

_BLITZER_FILES = {"positive.review": TRAIN, "negative.review": TRAIN, "unlabeled.review": UNLABELED}
_COLUMNS = ("domain", "split", "key", "text", "label", "fingerprint")


@dataclass(frozen=True)
class Dataset:
    """No unlabeled review is a copy of a labeled one, and no `train` review of a `test` one."""

    reviews: pa.Table
    """domain, split, text, label, relations, and a fingerprint that near copies share."""
    pairs: pa.Table
    words: pa.Table
    """These two cover all of the unlabeled reviews, of which `reviews` has a bounded sample."""

    @classmethod
    def read(cls, folder: Path) -> "Dataset":
        return cls(*(pq.read_table(folder / f"{each.name}.parquet") for each in fields(cls)))

    @cached_property
    def names(self) -> list[str]:
        """The domains that have labels."""
        return sorted(set(self.reviews.filter(pc.field("split") == TRAIN)["domain"].to_pylist()))

    def rows(self, name: str, split: str) -> pa.Table:
        return self.reviews.filter((pc.field("domain") == name) & (pc.field("split") == split))

    def test(self, name: str) -> pa.Table:
        """The test split, or else all labeled reviews; if there is no pool, half of them."""
        if pc.any(pc.equal(self.reviews["split"], TEST)).as_py():
            return self.rows(name, TEST)
        labeled = self.rows(name, TRAIN)
        return labeled if len(self.rows(name, UNLABELED)) else labeled[: len(labeled) // 2]

    def target(self, name: str) -> DomainText:
        """The domain's text without its test reviews, and with no label."""
        spare = without(self.rows(name, TRAIN), self.test(name))
        return self._with_pool(as_domain(name, spare[:0], spare))

    def source(self, name: str, test: pa.Table) -> DomainText:
        """The domain with its labels, but with no copy of a review in `test`."""
        labeled = without(self.rows(name, TRAIN), test)
        return self._with_pool(as_domain(name, labeled, labeled[:0]))

    def _with_pool(self, domain: DomainText) -> DomainText:
        pairs, words = (
            table.filter(pc.field("domain") == domain.name).drop_columns("domain")
            for table in (self.pairs, self.words)
        )
        pool = self.rows(domain.name, UNLABELED)
        return replace(
            domain,
            unlabeled=pa.concat_arrays([texts_of(pool), domain.unlabeled]),
            pairs=_summed(["term_a", "term_b"], domain.pairs, pairs),
            words=_summed(["term"], domain.words, words),
            reviews=domain.reviews + len(pool),
        )


def as_domain(name: str, labeled: pa.Table, unlabeled: pa.Table) -> DomainText:
    """A domain made of these reviews alone."""
    both = pa.concat_tables([labeled, unlabeled])
    a, b, coherent = both["relations"].combine_chunks().flatten().flatten()
    ones = coherent.cast(pa.int64())
    pairs = pa.table({"term_a": a, "term_b": b, "coherent": ones, "opposite": pc.subtract(1, ones)})
    pairs = _summed(["term_a", "term_b"], pairs)
    words = pa.table(list(count_words(current_spec(), texts_of(both))), ["term", "count"])
    return DomainText(
        name, texts_of(labeled), labels_of(labeled), texts_of(unlabeled), pairs, words, len(both)
    )


def texts_of(rows: pa.Table) -> pa.Array:
    return rows["text"].combine_chunks()


def labels_of(rows: pa.Table) -> Vector:
    return np.where(rows["label"].to_numpy() == 1, 1.0, -1.0)


def without(rows: pa.Table, others: pa.Table) -> pa.Table:
    """The rows that are no near copy of one of the others."""
    return rows.filter(~pc.field("fingerprint").isin(others["fingerprint"].combine_chunks()))


def _summed(keys: list[str], *tables: pa.Table) -> pa.Table:
    table = pa.concat_tables(tables, promote_options="permissive")
    values = [name for name in table.column_names if name not in keys]
    totals = table.group_by(keys).aggregate([(name, "sum") for name in values])
    totals = totals.rename_columns({f"{name}_sum": name for name in values})
    return totals.select(table.column_names).sort_by([(key, "ascending") for key in keys])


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
