"""The time of `insights`: a small file against a bare copy, and a million against `score`."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import RUNS, Bench, measure, median_run
from benchmarks.recombined import corpus

_GROUPS, _DAYS = 200, 5 * 365


def small_against_a_copy(bench: Bench) -> dict[str, Any]:
    """With no store, on the lounges and the seats."""
    files = {name: bench.data / f"formats/skytrax-{name}.csv" for name in ("lounge", "seat")}
    call = [f"--input={name}={file}" for name, file in files.items()]
    call += ["--no-title", "--by=airline_name", "--date-column=date", "--output"]

    def run() -> dict[str, float]:
        ours = measure("sdams_spark", "insights", *call, bench.fresh("page")).seconds
        copy = measure(__name__, bench.fresh("copy"), *files.values()).seconds
        return {"insights": ours, "copy": copy, "ratio": ours / copy}

    runs = [run() for _ in range(RUNS)]
    return {"median": median_run(runs, "ratio"), "runs": runs}


def a_million_against_score(bench: Bench) -> dict[str, Any]:
    """The recombined corpus as one domain, in 200 groups and 60 months; and a tenth of it."""
    whole, tenth, _ = _placed(bench, 1), _placed(bench, 0.1), bench.training

    def job(command: str, reviews: Path, *flags: str) -> dict[str, float]:
        call = ["--store", bench.labeled_store, f"--input=kitchen={reviews}", *flags]
        return vars(measure("sdams_spark", command, *call, "--output", bench.fresh(command)))

    def run() -> dict[str, Any]:
        score = job("score", whole)
        small, ours = (
            job("insights", each, "--by=shop", "--date-column=day") for each in (tenth, whole)
        )
        return {
            "insights": ours,
            "page_mb": (bench.work / "insights/index.html").stat().st_size / 1e6,
            "score": score,
            "ratio": ours["seconds"] / score["seconds"],
            "against a tenth": ours["seconds"] / small["seconds"],
        }

    runs = [run() for _ in range(RUNS)]
    return {"median": median_run(runs, "ratio"), "runs": runs}


def _placed(bench: Bench, share: float) -> Path:
    """Each review gets a shop and a day at random. It is made once."""
    folder, rng = bench.work / f"placed-{share}", np.random.default_rng(0)
    if not (folder / "_DONE").exists():
        folder.mkdir(exist_ok=True)
        for number, file in enumerate(sorted(corpus(bench, share).glob("*/*.jsonl"))):
            rows = pd.read_json(file, lines=True)
            days = np.datetime64("2021-01-01") + rng.integers(_DAYS, size=len(rows))
            rows = rows.assign(shop=rng.integers(_GROUPS, size=len(rows)), day=days.astype(str))
            rows.to_json(folder / f"{number}.jsonl", orient="records", lines=True)
        (folder / "_DONE").touch()
    return folder


def _copy(output: str, *files: str) -> None:
    from sdams_spark.spark.session import start_session

    reader = start_session({}).read.options(header=True, multiLine=True, escape='"')
    for file in files:
        reader.csv(file).write.parquet(output, mode="append")


if __name__ == "__main__":
    _copy(*sys.argv[1:])
