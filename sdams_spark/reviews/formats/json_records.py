"""JSON: a record a line, an array of them, or records under a key."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.contents import head_frame, read_lines, scan
from sdams_spark.reviews.formats.json_schema import schema_by_arrow, schema_by_spark
from sdams_spark.reviews.table import Table, bounded_record
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.files import HEAD_BYTES, HEAD_LINES, File
from sdams_spark.tables.json_documents import key_of_records, records_in

MAX_WHOLE_CHARS = 200_000_000
_FIRST_RECORDS = 20
_CORRUPT = "\ufffecorrupt"


def read_json(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    by_line: list[File] = []
    whole: list[File] = []
    for file in files:
        (by_line if _has_a_record_a_line(file, source) else whole).append(file)
    tables = []
    if by_line:
        lines = read_lines(spark, by_line)
        head = head_frame(spark, (line for file in by_line for line in file.lines), pa.string())
        tables.append(_parsed("jsonl", lines, head, by_line[0].name, schema_by_arrow(by_line)))
    if whole:
        records = scan(spark, whole, partial(_split_document, source, None), pa.string())
        start = partial(_split_document, source, HEAD_LINES)
        head = scan(spark, whole[:_FIRST_RECORDS], start, pa.string())
        tables.append(_parsed("json", records, head, whole[0].name))
    return tables


def _has_a_record_a_line(file: File, source: Input) -> bool:
    first, *others = file.lines
    if source.records is not None or first.lstrip().startswith("["):
        return False
    if objects := list(islice(_first_objects(file), _FIRST_RECORDS)):
        return key_of_records(objects, source, file.name) is None
    if any(line.lstrip().startswith('"') for line in others) or first.rstrip().endswith(("{", "[")):
        return False
    # A line too long to look at is a document, if the file is small enough for one.
    return bool(others) or len(file.start) < HEAD_BYTES or file.size > MAX_WHOLE_CHARS


def _first_objects(file: File) -> Iterator[dict[str, Any]]:
    for line in file.lines:
        if line.rstrip().endswith(("{", "[")):  # What follows is part of a larger document.
            return
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(line), dict):
                yield found


def _split_document(
    source: Input, most: int | None, file: File, content: IO[bytes]
) -> Iterator[str]:
    if len(text := file.as_text(content).read(MAX_WHOLE_CHARS + 1)) > MAX_WHOLE_CHARS:
        raise InputError(
            f"'{file.name}' can only be read in one piece, and has over {MAX_WHOLE_CHARS:,} "
            "characters. Save it as JSON Lines, with a review on each line."
        )
    return map(json.dumps, records_in(text, source, file.name)[:most])


def _parsed(
    format: str, records: DataFrame, head: DataFrame, file: str, schema: T.StructType | None = None
) -> Table:
    # Spark's own JSON reader would drop a record for one bad byte, and has no limit on size.
    schema = schema or schema_by_spark(records.select(bounded_record().alias("value")), file)
    record = F.from_json(
        bounded_record(),
        T.StructType([*schema, T.StructField(_CORRUPT, T.StringType())]),
        {"columnNameOfCorruptRecord": _CORRUPT},
    )
    records, head = records.withColumn("record", record), head.withColumn("record", record)
    record = F.col("record")
    is_corrupt = record.isNull() | record[_CORRUPT].isNotNull()
    columns = [(name, record[name]) for name in schema.names]
    return Table.of_records(format, records, columns, is_corrupt, head)
