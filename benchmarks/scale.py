"""`run` at a tenth of the paper's size and at all of it, then refreshes with 1% new reviews."""

from pathlib import Path
from typing import Any

from benchmarks.measuring import DOMAINS, Bench, measure
from benchmarks.recombined import corpus
from sdams_spark.store.events import EventLog
from sdams_spark.store.storage import open_storage
from sdams_spark.store.store import Store


def a_million_reviews(bench: Bench) -> dict[str, Any]:
    def job(command: str, store: Path, *arguments: object) -> dict[str, Any]:
        measured = measure("sdams_spark", command, "--store", store, *arguments)
        manifest = Store(open_storage(str(store), None)).manifest()
        return vars(measured) | {"parsed": manifest.corpus.refresh.parsed}

    def inputs(folder: Path) -> list[str]:
        return [f"--unlabeled={domain}={folder / domain}" for domain in DOMAINS]

    whole, day, next_day = (inputs(corpus(bench, *each)) for each in ((1, 0), (0.01, 1), (0.01, 2)))
    store, labeled = bench.fresh("million"), [*bench.sources, "--target", "kitchen"]
    figures = {
        "run, a tenth": job("run", bench.fresh("tenth"), *labeled, *inputs(corpus(bench, 0.1))),
        "run, all": job("run", store, *labeled, *whole),
    }
    figures["its refresh stage"] = {"seconds": _seconds_to_corpus(store)}
    figures["refresh, 1% more, all inputs given"] = job(
        "refresh", store, *bench.sources, *whole, *day
    )
    figures["refresh, 1% more, appended"] = job("refresh", store, "--append", *next_day)
    return figures


def _seconds_to_corpus(store: Path) -> float:
    """From the store's creation to the last table of its first corpus: a first refresh's work."""
    first = EventLog(open_storage(str(store), None)).published[0]
    last = max(file.stat().st_mtime for file in (store / "corpora" / first).rglob("*.parquet"))
    return round(last - (store / "store.json").stat().st_mtime, 1)
