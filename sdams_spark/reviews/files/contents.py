"""Brings files' bytes to a parser: small ones on the driver, and the others on the executors."""

import pickle
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import file_of_row, paths_of
from sdams_spark.reviews.table import MAX_RECORD_BYTES, is_not_blank
from sdams_spark.spark.worker_errors import hide_broken_pipes
from sdams_spark.tables.files import HEAD_LINES, File

MAX_PACKED_BYTES = 250_000_000
_DRIVER_BYTES, _WHOLE_BYTES = 4_000_000, 32_000_000
_BATCH_VALUES, _BATCH_CHARS = 10_000, 16_000_000

Found = TypeVar("Found")
Batches = Iterator[pa.RecordBatch]


def scan(
    spark: SparkSession,
    files: Sequence[File],
    read: Callable[[File, IO[bytes]], Iterable[Any]],
    kind: pa.DataType,
) -> DataFrame:
    """value, file: what `read` finds in each file, in its order. No file is split among tasks."""
    schema, size = pa.schema({"value": kind, "file": pa.string()}), sum(f.size for f in files)
    files = [replace(file, start=file.start[:4]) for file in files]  # Keep any byte-order mark.
    by_uri = defaultdict(list)
    for file in files:
        by_uri[file.uri].append(file)

    def batches_of(file: File, content: IO[bytes] | None = None) -> Batches:
        with file.open(content) as stream:
            for values in _in_batches(read(file, stream)):
                yield pa.record_batch([values, pa.repeat(file.name, len(values))], schema)

    def opened(batches: Iterable[pa.RecordBatch]) -> Batches:
        hide_broken_pipes()
        for number in (number for batch in batches for number in batch["id"].to_pylist()):
            yield from batches_of(files[number])

    def joined(batches: Iterable[pa.RecordBatch]) -> Batches:
        hide_broken_pipes()
        pieces = (row for batch in batches for row in batch.to_pylist())
        for uri, own in groupby(pieces, lambda piece: piece["file"]):
            with TemporaryFile() as content:
                content.writelines(piece["value"] for piece in own)
                first = by_uri[uri][0]
                if first.encoding.upper().startswith("UTF-16") and not first.member:
                    content.truncate(content.tell() // 2 * 2)  # Less the end that we added.
                for file in by_uri[uri]:
                    content.seek(0)
                    yield from batches_of(file, content)

    if not all(file.is_local for file in files):
        return _pieces(spark, files).mapInArrow(joined, from_arrow_schema(schema))
    if size <= _DRIVER_BYTES and not any(uri.endswith((".gz", ".bz2")) for uri in by_uri):
        table = pa.Table.from_batches(chain(*map(batches_of, files)), schema)
        return spark.createDataFrame(table if len(table) else schema.empty_table()).coalesce(1)
    numbers = spark.range(len(files), numPartitions=min(len(files), 1 + size // _DRIVER_BYTES))
    return numbers.mapInArrow(opened, from_arrow_schema(schema))


def head_frame(spark: SparkSession, values: Iterable[Any], kind: pa.DataType) -> DataFrame:
    """The first of these values, in the shape that `scan` gives. Queries on it need no job."""
    first = pa.array(list(islice(values, HEAD_LINES)), kind)
    return spark.createDataFrame(pa.table({"value": first, "file": pa.repeat("", len(first))}))


def gather(
    spark: SparkSession, files: Sequence[File], look: Callable[[File, IO[bytes]], Found]
) -> list[Found]:
    """The one small thing that `look` finds in each file."""
    if not all(file.is_local for file in files):
        found = scan(spark, files, lambda *each: [pickle.dumps(look(*each))], pa.binary())
        values = {name: pickle.loads(value) for value, name in found.collect()}
        return [values[file.name] for file in files]
    results = []
    for file in files:
        with file.open() as stream:
            results.append(look(file, stream))
    return results


def read_lines(spark: SparkSession, files: Sequence[File], end: str | None = None) -> DataFrame:
    """value, file: each line, or each record with this `end`, unless blank. It may be bad UTF-8."""

    def split(file: File, content: IO[bytes]) -> Iterator[str]:
        text, rest = file.as_text(content), ""
        while chunk := text.read(2**22):
            *records, rest = re.split(end or "[\r\n]", rest + chunk)
            rest = rest[-2 * MAX_RECORD_BYTES :]  # It is set aside as too large anyway.
            yield from records
        yield rest

    value = F.col("value")
    if files[0].member or files[0].encoding != "UTF-8":
        return scan(spark, files, split, pa.string()).where(is_not_blank(value))
    lines = spark.read.text(paths_of(files), lineSep=end).where(is_not_blank(value))
    unmarked = F.when(value.startswith("\ufeff"), F.substring(value, 2, 2**31 - 1)).otherwise(value)
    return lines.select(unmarked.alias("value"), file_of_row().alias("file"))


def _pieces(spark: SparkSession, files: Sequence[File]) -> DataFrame:
    """file, value: the bytes of files that only Spark can reach, whole or by the line, in order."""
    packed = [file for file in files if file.is_packed and not file.member]
    for file in (file for file in packed if file.size > MAX_PACKED_BYTES):
        raise InputError(
            f"'{file.uri}' has {file.size:,} bytes, and the limit for an archive or a workbook "
            f"that is not local is {MAX_PACKED_BYTES:,}. Give its reviews as CSV files."
        )
    uri, value = file_of_row().alias("file"), F.col("value").cast("binary")
    if packed or files[0].member or max(file.size for file in files) <= _WHOLE_BYTES:
        return spark.read.text(paths_of(files), wholetext=True).select(uri, value.alias("value"))
    lines = spark.read.text(paths_of(files), lineSep="\n").select(
        uri,
        F.concat(value, F.lit(b"\n")).alias("value"),
        F.struct("_metadata.file_block_start", F.monotonically_increasing_id()).alias("place"),
    )
    return lines.repartition(4 * len(files), "file").sortWithinPartitions("file", "place")


def _in_batches(values: Iterable[Any]) -> Iterator[list[Any]]:
    """A bounded number of strings, or of lists of them, at a time."""
    held, chars = [], 0
    for value in values:
        held.append(value)
        chars += sum(map(len, value)) if isinstance(value, list) else len(value)
        if len(held) == _BATCH_VALUES or chars > _BATCH_CHARS:
            yield held
            held, chars = [], 0
    if held:
        yield held
