"""The tuned parse: its speed against stock spaCy, and its recall against the full parse."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow.json import read_json

from benchmarks.measuring import DOMAINS, RUNS, Bench, measure, median_run
from sdams_spark.settings.sections import ParseSettings
from sdams_spark.text.batching import batches
from sdams_spark.text.markup import plain_text

_RECALL_SAMPLE = 16_000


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


def against_the_full_parse(bench: Bench) -> dict[str, Any]:
    """Review by review, on a seeded sample of each corpus."""
    corpora = {
        "pools": pa.concat_tables(
            read_json(bench.pool(domain)).select(["text"]) for domain in DOMAINS
        ),
        "tuning": pq.read_table(bench.data / "tuning.parquet"),
    }
    figures = {}
    with ProcessPoolExecutor() as processes:
        for name, table in corpora.items():
            rows = np.random.default_rng(0).permutation(len(table))[:_RECALL_SAMPLE]
            texts = plain_text(table["text"].take(rows).combine_chunks().cast(pa.string()))
            tuned, full, both = np.sum(
                list(processes.map(_overlap, batches(texts))), axis=0
            ).tolist()
            figures[name] = {"relations": full, "recall": both / full, "precision": both / tuned}
    return figures


def _overlap(texts: pa.Array) -> tuple[int, int, int]:
    from sdams_spark.parse.graph.relations import extract_relations

    def found(full: bool) -> Counter:
        reviews = extract_relations(texts, ParseSettings(full=full)).to_pylist()
        return Counter(
            (row, *each.values()) for row, review in enumerate(reviews) for each in review
        )

    tuned, full = found(False), found(True)
    return tuned.total(), full.total(), (tuned & full).total()
