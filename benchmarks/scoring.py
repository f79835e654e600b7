"""`score` against MLlib on the recombined corpus, from JSON Lines to Parquet."""

from typing import Any

from benchmarks.measuring import Bench, measure
from benchmarks.recombined import SIZES, corpus


def against_mllib(bench: Bench) -> dict[str, Any]:
    reviews, model, _ = corpus(bench, 1), bench.fresh("mllib"), bench.training
    measure("benchmarks.mllib", "fit", bench.data / "tuning.parquet", model)
    theirs = measure("benchmarks.mllib", "score", reviews, model, bench.fresh("scored"))
    arguments = ["--store", bench.labeled_store, f"--input=kitchen={reviews}"]
    ours = measure("sdams_spark", "score", *arguments, "--output", bench.fresh("scored"))
    return {
        "reviews": sum(SIZES.values()),
        "sdams": vars(ours),
        "MLlib": vars(theirs),
        "ratio": theirs.seconds / ours.seconds,
    }
