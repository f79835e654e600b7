"""How costs grow: with the paper's million reviews, with appends of 1%, and with domains."""

from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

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


def ten_times_the_papers_size(bench: Bench) -> dict[str, Any]:
    """`run --no-graph` for all four domains, on 1.1 million reviews and on 11 million."""
    jobs = {}
    for size in (1, 10):
        call = ["--store", bench.fresh("unparsed"), *bench.sources, *_inputs(corpus(bench, size))]
        jobs[size] = vars(measure("sdams_spark", "run", "--no-graph", *call))
    return {"jobs": jobs, "ratios": {name: jobs[10][name] / jobs[1][name] for name in jobs[1]}}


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


def ten_domains_against_one(bench: Bench) -> dict[str, Any]:
    """Tuning domains as targets, each time with three of Blitzer's as sources."""
    reviews, figures = pd.read_parquet(bench.data / "tuning.parquet"), {}
    for count in (1, 10):
        names, store = sorted(reviews["domain"].unique())[:count], bench.fresh("domains")
        texts = reviews[reviews["domain"].isin(names)].drop(columns="label")
        texts.to_parquet(file := bench.work / "domains.parquet")
        measure("sdams_spark", "refresh", "--store", store, *bench.sources)
        inputs = ["--append", "--unlabeled", file, "--domain-column=domain"]
        measure("sdams_spark", "refresh", "--store", store, *inputs)
        targets = [f"--target={name}" for name in names]
        figures[count] = measure("sdams_spark", "train", "--store", store, *targets).seconds
    return {"seconds": figures, "ratio": figures[10] / figures[1]}


def _append(bench: Bench, night: int) -> dict[str, Any]:
    return _job(bench, "refresh", "--append", *_inputs(corpus(bench, 0.01, seed=night)))


def _job(bench: Bench, command: str, *arguments: object) -> dict[str, Any]:
    store = bench.work / _STORE
    measured = measure("sdams_spark", command, "--store", store, *arguments)
    return vars(measured) | {"files": sum(path.is_file() for path in store.rglob("*"))}


def _inputs(folder: Path) -> list[str]:
    return [f"--unlabeled={domain}={folder / domain}" for domain in DOMAINS]
