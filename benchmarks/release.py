"""That `score` and a first `refresh` have not slowed since the last release."""

import io
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from benchmarks.measuring import RUNS, Bench, measure, median_run
from benchmarks.recombined import corpus

_RELEASE = "319e3ba"


def score_and_refresh(bench: Bench) -> dict[str, Any]:
    """In pairs, in this environment. Each side scores the million with a model of its own."""
    checkouts = {"now": None, "release": _unpacked(bench.fresh("release"))}

    def job(side: str, command: str, *arguments: object) -> float:
        call = [command, "--store", bench.work / f"store-{side}", *arguments]
        return measure("sdams_spark", *call, checkout=checkouts[side]).seconds

    def refresh(side: str) -> float:
        bench.fresh(f"store-{side}")
        return job(side, "refresh", "--language=en", *bench.pools)

    def score(side: str) -> float:
        reviews = f"--input=kitchen={corpus(bench, 1)}"
        return job(side, "score", "--language=en", reviews, "--output", bench.fresh("scored"))

    for side in checkouts:  # Each compiles its kernel once.
        measure("sdams_spark", "demo", "--store", bench.fresh("demo"), checkout=checkouts[side])
    refreshes = [{side: refresh(side) for side in checkouts} for _ in range(RUNS)]
    for side in checkouts:
        job(side, "train", "--target=kitchen")
    scores = [{side: score(side) for side in checkouts} for _ in range(RUNS)]
    return {"refresh": _compared(refreshes), "score": _compared(scores)}


def _compared(pairs: list[dict[str, float]]) -> dict[str, Any]:
    runs = [pair | {"ratio": pair["now"] / pair["release"]} for pair in pairs]
    return {"median": median_run(runs, "ratio"), "runs": runs}


def _unpacked(folder: Path) -> Path:
    git = ["git", "-C", str(Path(__file__).parents[1]), "archive", _RELEASE, "sdams_spark"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(git))) as archive:
        archive.extractall(folder, filter="data")
    return folder
