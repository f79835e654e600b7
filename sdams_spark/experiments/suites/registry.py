"""Runs suites into an output folder, doing only what an earlier call has not."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.corpus.annotators import Relations
from sdams_spark.corpus.samples import tag_on_executors
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.experiments.dataset import UNLABELED, Dataset, texts_of
from sdams_spark.experiments.parsed_reviews import prepare, save
from sdams_spark.experiments.suites import plus, robustness, sdams_paper, ss_fe_paper
from sdams_spark.experiments.trials import Lab
from sdams_spark.settings.job import Settings
from sdams_spark.store.output_files import OutputFiles, refuse_input
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store

_SUITES = {
    "sdams": sdams_paper.run,
    "ss-fe": ss_fe_paper.run,
    "plus": plus.run_protocol,
    "all-labels": plus.run_all_labels,
    "mixes": robustness.run_mixes,
    "stress": robustness.run_stress,
}
_PACKAGE, _CODE = Path(__file__).parents[1], ("text", "learn", "experiments")


def run_suites(
    names: Sequence[str],
    data: Path,
    pools: Path | None,
    output: Path,
    draws: int,
    settings: Settings,
    session: Callable[[], SparkSession],
) -> Iterator[str]:
    """Each suite's results as Markdown. Spark starts only if there is something to parse."""
    cache, inputs = output / "cache", [str(path) for path in (data, pools) if path]
    for source in inputs:
        refuse_input(str(cache), source)
    inputs += settings.input_paths()
    for name in names:  # It refuses now, and not after the long work.
        OutputFiles(open_storage(str(output), None), [f"{name}.md"], inputs, settings.overwrite)
    read = settings.model_dump_json(include={"read", "limits", "seed"})
    parsed = cache / f"data-{_digest([data, pools], read + Relations(settings).version)}"
    methods = settings.model_dump_json(include={"sdams", "ss_fe"})
    cases = parsed / f"cases-{_digest([_PACKAGE / name for name in _CODE], methods)}"
    store = Store(open_storage(str(cache / "store"), None), create=True)
    cases.mkdir(parents=True, exist_ok=True)

    if not (parsed / "reviews.parquet").exists():
        prepare(Warehouse(session(), store), data, pools, settings, parsed)
    dataset = Dataset.read(parsed)
    if len(dataset.names) < 2:
        raise InputError(f"'{data}' needs at least two domains with labels.")
    if "ss-fe" in names:
        dataset = _with_tags(
            dataset, parsed / "tags.parquet", lambda: Warehouse(session(), store), settings
        )
    lab = Lab(dataset, settings, draws, cases)
    for name in names:
        yield _SUITES[name](lab).write(output, name, inputs, settings.overwrite)


def _with_tags(
    dataset: Dataset, path: Path, tables: Callable[[], Warehouse], settings: Settings
) -> Dataset:
    if not path.exists():
        is_labeled = pc.not_equal(dataset.reviews["split"], UNLABELED).combine_chunks()
        texts = pc.if_else(is_labeled, texts_of(dataset.reviews), "")
        save(pa.table({"tagged": tag_on_executors(tables(), texts, settings.parse.model)}), path)
    reviews = dataset.reviews.append_column("tagged", pq.read_table(path)["tagged"])
    return replace(dataset, reviews=reviews)


def _digest(paths: Sequence[Path | None], settings: str) -> str:
    """Changes with the settings, and with the size or time of any file under the paths."""
    files = [file for path in filter(None, paths) for file in sorted([path, *path.rglob("*")])]
    stamps = [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if file.is_file() and file.suffix != ".pyc"
    ]
    return hashlib.sha256(repr((stamps, settings)).encode()).hexdigest()[:12]
