"""Opens what Spark cannot, on its executors: workbooks, and the members of zip archives."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import File, paths_of

MAX_PACKED_BYTES = 250_000_000
_BATCH_VALUES, _BATCH_CHARS = 10_000, 16_000_000


def scan(
    spark: SparkSession,
    files: Sequence[File],
    read: Callable[[File, IO[bytes]], Iterable[Any]],
    kind: str = "string",
) -> DataFrame:
    """value, file: the strings, or the arrays of strings, that `read` finds in each file."""
    by_uri = defaultdict(list)
    for file in files:
        if file.size > MAX_PACKED_BYTES:
            raise InputError(
                f"'{file.uri}' has {file.size:,} bytes, and the limit for an archive or a workbook "
                f"is {MAX_PACKED_BYTES:,}. Give its reviews as CSV files, which have no limit."
            )
        by_uri[file.uri].append(replace(file, start=file.start[:3]))  # The mark is all it needs.

    def values(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for uri, content in zip(*batch.columns, strict=True):
                for file in by_uri[uri.as_py()]:
                    found = _read(file, pa.BufferReader(content.as_buffer()), read)
                    yield from in_batches(found, file.name)

    contents = spark.read.format("binaryFile").load(paths_of(files)).select("path", "content")
    return contents.mapInArrow(values, f"value {kind}, file string")


def in_batches(values: Iterable[Any], file: str) -> Iterator[pa.RecordBatch]:
    """value, file: a bounded number of strings, or of lists of them, at a time."""
    values = iter(values)
    while True:
        held, chars = [], 0
        for value in values:
            held.append(value)
            chars += len(value) if isinstance(value, str) else sum(map(len, value))
            if len(held) == _BATCH_VALUES or chars > _BATCH_CHARS:
                break
        if not held:
            return
        kind = pa.string() if isinstance(held[0], str) else pa.list_(pa.string())
        yield pa.record_batch({"value": pa.array(held, kind), "file": pa.repeat(file, len(held))})


def as_text(file: File, stream: IO[bytes]) -> io.TextIOWrapper:
    encoding = "utf-8-sig" if file.encoding == "UTF-8" else file.encoding
    return io.TextIOWrapper(stream, encoding, "replace", newline="")


def _read(
    file: File, content: IO[bytes], read: Callable[[File, IO[bytes]], Iterable[Any]]
) -> Iterator[Any]:
    try:
        if file.member is None:
            yield from read(file, content)
            return
        with zipfile.ZipFile(content) as archive, archive.open(file.member) as member:
            yield from read(file, member)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"'{file.name}' is damaged or cut short. Save it again.") from error
