"""JSON Lines and JSON arrays."""

import re
from collections.abc import Sequence
from itertools import accumulate

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files import read_lines, read_whole
from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, TOO_LARGE, Table

MAX_ARRAY_BYTES = 200_000_000
MAX_DEPTH = 32
MAX_KEYS = 5000
_CORRUPT = "\ufffecorrupt"


def read_json_lines(spark: SparkSession, files: Sequence[str], encoding: str) -> Table:
    return _parse("jsonl", read_lines(spark, files, encoding, repair=False), files[0])


def read_json_arrays(spark: SparkSession, files: Sequence[str], encoding: str) -> Table:
    """An array cannot be split among tasks, hence its limit."""
    value, file = F.col("value"), F.col("file")

    def refusal(cause: str) -> F.Column:
        return F.raise_error(F.concat(F.lit("sdams: '"), file, F.lit(f"' {cause}")))

    elements = F.when(
        F.octet_length(value) > MAX_ARRAY_BYTES,
        refusal(f"is a JSON array of over {MAX_ARRAY_BYTES:,} bytes. Save it as JSON Lines."),
    ).otherwise(
        F.coalesce(
            F.from_json(value, "array<string>"),
            refusal("is not a valid JSON array. Check that it is whole."),
        )
    )
    records = read_whole(spark, files, encoding).select(F.explode(elements).alias("value"), file)
    return _parse("json", records, files[0])


def _parse(format: str, records: DataFrame, file: str) -> Table:
    # Spark's own JSON reader would drop a record for one bad byte, and has no limit on size.
    is_too_large = F.octet_length("value") > MAX_RECORD_BYTES
    value = F.when(~is_too_large, F.col("value"))
    schema = _infer_schema(records.select(value.alias("value")), file)
    record = F.from_json(
        value,
        T.StructType([*schema, T.StructField(_CORRUPT, T.StringType())]),
        {"columnNameOfCorruptRecord": _CORRUPT},
    )
    parsed = records.select(
        record.alias("record"), "file", "value", is_too_large.alias("is_too_large")
    )
    record = F.col("record")
    is_corrupt = record.isNull() | record[_CORRUPT].isNotNull()
    problem = F.when(F.col("is_too_large"), TOO_LARGE).when(is_corrupt, MALFORMED)
    columns = [(name, record[name]) for name in schema.names]
    return Table.of(format, parsed, columns, F.col("file"), problem, F.col("value"))


def _infer_schema(records: DataFrame, file: str) -> T.StructType:
    objects = records.where(F.ltrim("value").startswith("{"))
    ((ddl,),) = objects.select(F.schema_of_variant_agg(F.try_parse_json("value"))).collect()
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
