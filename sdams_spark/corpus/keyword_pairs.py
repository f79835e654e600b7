"""How often two keywords are said together, over all of a model's stored reviews."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdams_spark.common.progress import spark_step
from sdams_spark.corpus.pools import texts_of_model
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.themes.sample import PairCounter
from sdams_spark.store.manifest import Corpus
from sdams_spark.text.batching import batches

_BANDS = 16
_SCHEMA = "band long, counts binary"


def count_keyword_pairs(
    warehouse: Warehouse, corpus: Corpus, name: str, counter: PairCounter
) -> NDArray[np.int64]:
    """Each task's matrix travels in bands of rows, and only their sums reach the driver."""
    size = len(counter.keywords)

    def count(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        pairs = np.zeros((size, size), np.int64)
        for texts in (texts for batch in stream for texts in batches(batch["text"])):
            pairs += counter(texts)
        bands = [band.tobytes() for band in np.array_split(pairs, _BANDS)]
        yield pa.record_batch([np.arange(_BANDS), pa.array(bands)], ["band", "counts"])

    def add_up(bands: pa.Table) -> pa.Table:
        total = np.sum([np.frombuffer(each.as_buffer(), np.int64) for each in bands["counts"]], 0)
        return pa.table({"band": bands["band"][:1], "counts": [total.tobytes()]})

    by_task = texts_of_model(warehouse, corpus, name).mapInArrow(count, _SCHEMA)
    with spark_step(f"Counting which words the reviews of {name} say together"):
        bands = by_task.groupBy("band").applyInArrow(add_up, _SCHEMA).toArrow().sort_by("band")
    return np.frombuffer(b"".join(bands["counts"].to_pylist()), np.int64).reshape(size, size)
