"""The schema of small, regular JSON Lines, found sooner than Spark would plan a pass for it."""

import json
from collections.abc import Sequence
from typing import Any

from pyspark.sql import types as T

from sdams_spark.tables.files import File

_DRIVER_BYTES, _DEPTH, _KEYS = 16_000_000, 8, 500
_SCALARS = {str: T.StringType(), bool: T.BooleanType(), int: T.LongType(), float: T.DoubleType()}


class _Irregular(ValueError):
    pass


def regular_schema(files: Sequence[File]) -> T.StructType | None:
    """From every record. None unless the files are at hand, and each key has one type."""
    is_at_hand = all(file.is_local and not file.uri.endswith((".gz", ".bz2")) for file in files)
    if not is_at_hand or files[0].member or sum(file.size for file in files) > _DRIVER_BYTES:
        return None
    shape: Any = {}
    try:
        for file in files:
            with file.open() as stream:
                for line in filter(str.strip, file.as_text(stream)):
                    shape = _widened(shape, json.loads(line), _DEPTH)
    except (ValueError, RecursionError):
        return None
    schema = _as_type(shape)
    is_modest = schema.simpleString().count(":") <= _KEYS
    return schema if isinstance(schema, T.StructType) and is_modest else None


def _widened(shape: Any, value: Any, depth: int) -> Any:
    """A shape is None, a scalar's type, a list of one shape, or a dict of them."""
    kind = type(value)
    if value is None or (shape is kind and kind is not int):
        return shape
    if kind is dict and depth and (shape is None or type(shape) is dict):
        shape = shape or {}
        for key, each in value.items():
            if key not in shape and not key.isprintable():
                raise _Irregular
            shape[key] = _widened(shape.get(key), each, depth - 1)
        return shape
    if kind is list and depth and (shape is None or type(shape) is list):
        (inner,) = shape or [None]
        for each in value:
            inner = _widened(inner, each, depth - 1)
        return [inner]
    if kind in _SCALARS and shape in (None, kind) and (kind is not int or abs(value) < 2**63):
        return kind
    raise _Irregular


def _as_type(shape: Any) -> T.DataType:
    if isinstance(shape, list):
        return T.ArrayType(_as_type(shape[0]))
    if not shape:
        return T.StringType()
    if isinstance(shape, dict):
        return T.StructType([T.StructField(key, _as_type(shape[key])) for key in sorted(shape)])
    return _SCALARS[shape]
