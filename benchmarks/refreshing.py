"""A first refresh against stock spaCy and against --no-graph; the demo against release 0.1's."""

import io
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from benchmarks.measuring import DOMAINS, RUNS, Bench, measure, median_run

_RELEASE = "8ed167b"


def against_stock_spacy(bench: Bench) -> dict[str, Any]:
    """Stock spaCy takes minutes, so it runs once, between the refreshes."""

    def refresh(*flags: str) -> dict[str, float]:
        store = bench.fresh("no-graph" if flags else "pools")
        return vars(measure("sdams_spark", "refresh", "--store", store, *bench.pools, *flags))

    runs = [refresh()]
    stock = bench.stock_spacy
    runs += [refresh() for _ in range(RUNS - 1)]
    median, unparsed = median_run(runs, "seconds"), refresh("--no-graph")
    return {
        "refresh": median | {"every run": [run["seconds"] for run in runs]},
        "stock spaCy": {"seconds": stock, "ratio": stock / median["seconds"]},
        "--no-graph": unparsed | {"share": unparsed["seconds"] / median["seconds"]},
    }


def stock_spacy_with_our_blas(bench: Bench) -> dict[str, Any]:
    """How much of the gain is only the choice of BLAS."""
    return vars(measure("benchmarks.stock_spacy", "numpy", *map(bench.pool, DOMAINS)))


def demo_against_the_release(bench: Bench) -> dict[str, Any]:
    """In pairs, in this environment. Today's demo also writes an insights page."""
    release = bench.fresh("release")
    git = ["git", "-C", str(Path(__file__).parents[1]), "archive", _RELEASE, "sdams_spark"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(git))) as archive:
        archive.extractall(release, filter="data")

    def demo(checkout: Path | None) -> float:
        store = bench.fresh("demo-store")
        return measure("sdams_spark", "demo", "--store", store, checkout=checkout).seconds

    pairs = [(demo(None), demo(release)) for _ in range(RUNS)]
    runs = [{"seconds": now, "release 0.1": then, "share": now / then} for now, then in pairs]
    return median_run(runs, "share")
