"""Finds the keys and types of JSON records. Every record counts, and not only the first ones."""

import io
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.table import MAX_RECORD_BYTES
from sdams_spark.tables.files import File

MAX_DEPTH, MAX_KEYS = 32, 5000
_DRIVER_BYTES, _PIECE_BYTES = 1_000_000_000, 2**18
_SAFE_BRACKETS = 2000  # Far deeper nesting crashes older releases of Arrow.
_IN_ONE_BLOCK = pyarrow.json.ReadOptions(use_threads=False, block_size=2 * MAX_RECORD_BYTES)
_NOT_A_NUMBER = r":\s*(NaN|-?Infinity)"
"""No JSON, but Python writes it. Of Spark's parsers, only `from_json` takes it."""


def schema_by_arrow(files: Sequence[File]) -> T.StructType | None:
    """Several times quicker than Spark, but only for local lines in which each key has one type."""
    if not all(f.is_local for f in files) or sum(f.size for f in files) > _DRIVER_BYTES:
        return None
    schema = pa.schema([])
    for file in files:
        with file.open() as stream, io.BufferedReader(stream) as lines:  # type: ignore[type-var]
            while piece := lines.read(_PIECE_BYTES) + lines.readline(MAX_RECORD_BYTES):
                long = (line for line in piece.split(b"\n") if len(line) > _SAFE_BRACKETS)
                if any(line.count(b"[") + line.count(b"{") > _SAFE_BRACKETS for line in long):
                    return None
                try:
                    table = pyarrow.json.read_json(io.BytesIO(piece), _IN_ONE_BLOCK)
                    schema = pa.unify_schemas([schema, table.schema], promote_options="permissive")
                except pa.ArrowException:
                    return None
                floats = (each for each in table.flatten().columns if each.type == pa.float64())
                has_long_id = any((pc.max(each).as_py() or 0) > 2**53 for each in floats)
                shape = str(pa.struct(schema))
                if has_long_id or shape.count("<") > MAX_DEPTH or shape.count(":") > MAX_KEYS:
                    return None
    return _storable(from_arrow_schema(schema)) if schema.names else None


def schema_by_spark(records: DataFrame, file: str) -> T.StructType:
    """The keys and types of the JSON objects in `value`. It costs a job."""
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
    as_struct = re.sub("(`[^`]*`)|OBJECT<", lambda found: found[1] or "STRUCT<", ddl)
    return _storable(T.DataType.fromDDL(as_struct))


def _storable(kind: T.DataType) -> Any:
    """The type as Spark's JSON reader would have it: values of mixed kinds stay JSON text."""
    match kind:
        case T.StructType() if len(kind):
            fields = sorted(kind, key=lambda field: field.name)
            return T.StructType([T.StructField(f.name, _storable(f.dataType)) for f in fields])
        case T.ArrayType():
            return T.ArrayType(_storable(kind.elementType))
        case T.DecimalType() if kind.scale or kind.precision < 19:
            return T.DoubleType()
        case T.BooleanType() | T.NumericType():
            return kind
    return T.StringType()
