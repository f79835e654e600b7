"""Cuts texts into slices that are bounded both in rows and in bytes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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


def utf8_bytes(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The array's bytes, not copied, and where each text starts and the last one ends."""
    _, offsets, data = (memoryview(each or bytes(8)).toreadonly() for each in texts.buffers())
    width = np.dtype(np.int64 if pa.types.is_large_string(texts.type) else np.int32)
    ends = np.frombuffer(offsets, width, len(texts) + 1, texts.offset * width.itemsize)
    return np.frombuffer(data, np.uint8), ends.astype(np.int64)
