"""A first refresh against stock spaCy and against --no-graph."""

from typing import Any

from benchmarks.measuring import RUNS, Bench, measure, median_run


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
