"""A first refresh of the paper's million reviews, training on it, and appends of 1%."""

from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measuring import DOMAINS, Bench, measure
from benchmarks.recombined import corpus

_STORE, _LATER_NIGHTS = "million", range(2, 32)


def a_million_reviews(bench: Bench) -> dict[str, Any]:
    bench.fresh(_STORE)
    first = _job(bench, "refresh", *bench.sources, *_inputs(corpus(bench, 1)))
    training, append = _job(bench, "train", "--target", "kitchen"), _append(bench, night=1)
    return {
        "first refresh": first,
        "train": training,
        "append": append | {"share": append["seconds"] / first["seconds"]},
    }


def thirty_more_appends(bench: Bench) -> dict[str, Any]:
    """To the store that `a_million_reviews` has just left."""
    nights = [_append(bench, night) for night in _LATER_NIGHTS]
    seconds = [night["seconds"] for night in nights]
    return {
        "median of the first five": median(seconds[:5]),
        "median of the last five": median(seconds[-5:]),
        "files a night": (nights[-1]["files"] - nights[0]["files"]) / (len(nights) - 1),
        "seconds": seconds,
    }


def _append(bench: Bench, night: int) -> dict[str, Any]:
    return _job(bench, "refresh", "--append", *_inputs(corpus(bench, 0.01, seed=night)))


def _job(bench: Bench, command: str, *arguments: object) -> dict[str, Any]:
    store = bench.work / _STORE
    measured = measure("sdams_spark", command, "--store", store, *arguments)
    return vars(measured) | {"files": sum(path.is_file() for path in store.rglob("*"))}


def _inputs(folder: Path) -> list[str]:
    return [f"--unlabeled={domain}={folder / domain}" for domain in DOMAINS]
