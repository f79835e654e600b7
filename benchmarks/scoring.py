"""`score` against MLlib and a bare copy, on the recombined corpus, from JSON Lines to Parquet."""

from typing import Any

from benchmarks.measuring import RUNS, Bench, measure, median_run
from benchmarks.recombined import SIZES, corpus


def against_mllib(bench: Bench) -> dict[str, Any]:
    reviews, model, _ = corpus(bench, 1), bench.fresh("mllib"), bench.training
    measure("benchmarks.mllib", "fit", bench.data / "tuning.parquet", model)
    call = ["--store", bench.labeled_store, f"--input=kitchen={reviews}", "--output"]

    def run() -> dict[str, float]:
        theirs = measure("benchmarks.mllib", "score", reviews, model, bench.fresh("scored")).seconds
        ours = measure("sdams_spark", "score", *call, bench.fresh("scored")).seconds
        copy = measure("benchmarks.mllib", "copy", reviews, bench.fresh("scored")).seconds
        return {"sdams": ours, "MLlib": theirs, "copy": copy, "ratio": theirs / ours}

    runs = [run() for _ in range(RUNS)]
    return {"reviews": sum(SIZES.values()), "median": median_run(runs, "ratio"), "runs": runs}
