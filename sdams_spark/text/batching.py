"""Cuts texts into slices that are bounded both in rows and in bytes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BATCH_ROWS, _BATCH_BYTES = 10_000, 2**24


def batches(texts: pa.Array | pa.RecordBatch) -> Iterator[pa.Array]:
    """Slices of an array, or of a batch with a `text` column; one empty slice for no texts."""
    strings = texts["text"] if isinstance(texts, pa.RecordBatch) else texts
    ends = np.cumsum(pc.binary_length(strings).fill_null(0).to_numpy(), dtype=np.int64)
    start = 0
    while True:
        fitting = np.searchsorted(ends, _BATCH_BYTES + (ends[start - 1] if start else 0), "right")
        stop = min(max(int(fitting), start + 1), start + _BATCH_ROWS)
        yield texts[start:stop]
        if (start := stop) >= len(ends):
            return
