"""JSON: a record a line, an array of them, or records under a key."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice
from typing import IO, Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.contents import read_lines, scan
from sdams_spark.reviews.formats.json_shape import regular_schema
from sdams_spark.reviews.table import MAX_RECORD_BYTES, Table, bounded_record
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.files import HEAD_BYTES, File
from sdams_spark.tables.json_documents import key_of_records, records_in

MAX_DEPTH, MAX_KEYS, MAX_WHOLE_CHARS = 32, 5000, 200_000_000
_FIRST_RECORDS = 20
_NOT_A_NUMBER = r":\s*(NaN|-?Infinity)"
"""No JSON, but Python writes it. Of Spark's parsers, only `from_json` takes it."""
_CORRUPT = "\ufffecorrupt"


def read_json(spark: SparkSession, files: Sequence[File], source: Input) -> list[Table]:
    by_line: list[File] = []
    whole: list[File] = []
    for file in files:
        (by_line if _has_a_record_a_line(file, source) else whole).append(file)
    tables = []
    if by_line:
        lines = read_lines(spark, by_line)
        tables.append(_inferred("jsonl", lines, by_line[0].name, regular_schema(by_line)))
    if whole:
        records = scan(spark, whole, partial(_split_document, source), pa.string())
        tables.append(_inferred("json", records, whole[0].name))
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


def _split_document(source: Input, file: File, content: IO[bytes]) -> Iterator[str]:
    if len(text := file.as_text(content).read(MAX_WHOLE_CHARS + 1)) > MAX_WHOLE_CHARS:
        raise InputError(
            f"'{file.name}' can only be read in one piece, and has over {MAX_WHOLE_CHARS:,} "
            "characters. Save it as JSON Lines, with a review on each line."
        )
    return map(json.dumps, records_in(text, source, file.name))


def _inferred(
    format: str, records: DataFrame, file: str, schema: T.StructType | None = None
) -> Table:
    # Spark's own JSON reader would drop a record for one bad byte, and has no limit on size.
    schema = schema or _infer_schema(records.select(bounded_record().alias("value")), file)
    record = F.from_json(
        bounded_record(),
        T.StructType([*schema, T.StructField(_CORRUPT, T.StringType())]),
        {"columnNameOfCorruptRecord": _CORRUPT},
    )
    parsed, record = records.withColumn("record", record), F.col("record")
    is_corrupt = record.isNull() | record[_CORRUPT].isNotNull()
    columns = [(name, record[name]) for name in schema.names]
    return Table.of_records(format, parsed, columns, is_corrupt)


def _infer_schema(records: DataFrame, file: str) -> T.StructType:
    objects = records.where(F.ltrim("value").startswith("{"))
    mended = F.regexp_replace("value", _NOT_A_NUMBER, ":0.5")
    parsed = F.coalesce(F.try_parse_json("value"), F.try_parse_json(mended))
    ((ddl,),) = objects.select(F.schema_of_variant_agg(parsed)).collect()
    if not ddl.startswith("OBJECT<"):
        raise InputError(
            f"'{file}' holds no JSON object that can be read. It should have one a line, or an "
            f"array of them, each under {MAX_RECORD_BYTES:,} bytes and {MAX_DEPTH} levels deep."
        )
    shape = re.sub("`[^`]*`", "", ddl)
    depth = max(accumulate(1 if bracket == "<" else -1 for bracket in re.findall("[<>]", shape)))
    if depth > MAX_DEPTH or shape.count(":") > MAX_KEYS:
        raise InputError(
            f"'{file}' has JSON that is nested more than {MAX_DEPTH} levels deep, or has more "
            f"than {MAX_KEYS:,} different keys. Export only the fields of the reviews."
        )
    struct = T.DataType.fromDDL(re.sub("(`[^`]*`)|OBJECT<", lambda m: m[1] or "STRUCT<", ddl))
    assert isinstance(struct, T.StructType)
    return T.StructType([T.StructField(field.name, _storable(field.dataType)) for field in struct])


def _storable(kind: T.DataType) -> T.DataType:
    """The type as Spark's JSON reader would have it: values of mixed kinds stay JSON text."""
    match kind:
        case T.StructType() if len(kind):
            return T.StructType([T.StructField(f.name, _storable(f.dataType)) for f in kind])
        case T.ArrayType():
            return T.ArrayType(_storable(kind.elementType))
        case T.DecimalType() if kind.scale or kind.precision < 19:
            return T.DoubleType()
        case T.StructType() | T.VariantType() | T.NullType():
            return T.StringType()
    return kind
