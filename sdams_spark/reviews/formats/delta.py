"""A Delta table's live rows. delta-rs reads the log on the driver, and Spark reads the files."""

import json
from itertools import chain
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.files.listing import FileChoice, file_of_row, literal
from sdams_spark.reviews.table import Table, column_named
from sdams_spark.store.storage import s3_options

MAX_MARKED_ROWS = 5_000_000
"""Rows that deletion vectors mark. They pass through the driver."""
_FEATURES = {"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint"}
_FEATURES |= {"vacuumProtocolCheck", "variantType", "appendOnly", "invariants"}
_PHYSICAL_NAME = "delta.columnMapping.physicalName"
_CURE = (
    "Give its name in Spark's catalog with --format table, on a Spark that has Delta's connector."
)


def read_delta(spark: SparkSession, root: str, keep: FileChoice) -> Table:
    options = {"allow_http": "true"} | s3_options(spark, root) if root.startswith("s3") else None
    try:
        table = DeltaTable(root.removeprefix("file:"), storage_options=options)
        return _live_rows(spark, table, root, keep)
    except (DeltaError, OSError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"The Delta table '{root}' cannot be read: {cause}. {_CURE}") from error


def _live_rows(spark: SparkSession, table: DeltaTable, root: str, keep: FileChoice) -> Table:
    unknown = set(table.protocol().reader_features or ()) - _FEATURES
    mapping = table.metadata().configuration.get("delta.columnMapping.mode", "none").lower()
    if mapping == "id":
        unknown.add("column mapping by id")
    if unknown:
        raise InputError(f"The Delta table '{root}' uses {min(unknown)}. {_CURE}")
    if not table.file_uris():
        raise InputError(f"'{root}' has a header or a schema, but no rows.")
    added = pa.table(table.get_add_actions())
    paths = [unquote(path) for path in added["path"].to_pylist()]
    if any(urlsplit(path).scheme or path.startswith("/") for path in paths):
        raise InputError(f"The Delta table '{root}' has files outside its folder. {_CURE}")
    uris = [f"{root}/{path}" for path in paths]

    schema, partitions = json.loads(table.schema().to_json()), table.metadata().partition_columns
    # Physical names may be left over from a mapping that was dropped.
    logical, physical = (
        T.StructType.fromJson(each).toNullable()
        for each in (schema, _physical(schema) if mapping == "name" else schema)
    )
    files = list(map(literal, keep(uris)))
    in_files = spark.read.options(recursiveFileLookup=True, mergeSchema=True).parquet(*files).schema
    stored = {
        field.name: _spellings(its, in_files)
        for field, its in zip(logical, physical, strict=True)
        if field.name not in partitions
    }
    wanted = T.StructType(list(chain(*stored.values())))
    rows = spark.read.schema(wanted).option("recursiveFileLookup", True).parquet(*files)
    rows = rows.select(
        F.struct(*map(column_named, wanted.names)).alias("stored"),
        file_of_row().alias("file"),
        F.col("_metadata.row_index").alias("row"),
    )
    if partitions:
        values = spark.createDataFrame(pa.table({"file": uris, "partition": added["partition"]}))
        rows = rows.join(F.broadcast(values), "file", "left")
    if "deletion_vector" in added.column_names and added["deletion_vector"].drop_null():
        rows = rows.join(_marked_rows(spark, table, added, root), ["file", "row"], "left_anti")
    found = {name: [F.col("partition")[name]] for name in partitions}
    found |= {name: [F.col("stored")[each.name] for each in own] for name, own in stored.items()}
    # A cast gives nested fields their logical names.
    typed = [(f.name, F.coalesce(*(c.cast(f.dataType) for c in found[f.name]))) for f in logical]
    return Table.of("delta", rows, typed, F.col("file"))


def _spellings(field: T.StructField, in_files: T.StructType) -> list[T.StructField]:
    """The field as the files spell it. Delta ignores a name's case, and our session does not."""
    return [
        T.StructField(each.name, _respelt(field.dataType, each.dataType))
        for each in in_files
        if each.name.lower() == field.name.lower()
    ] or [field]


def _respelt(kind: T.DataType, in_files: T.DataType) -> T.DataType:
    if isinstance(kind, T.ArrayType) and isinstance(in_files, T.ArrayType):
        return T.ArrayType(_respelt(kind.elementType, in_files.elementType))
    if not isinstance(kind, T.StructType) or not isinstance(in_files, T.StructType):
        return kind
    spellings = [_spellings(field, in_files) for field in kind]
    for first, second, *_ in (each for each in spellings if len(each) > 1):
        raise DeltaError(f"its files spell one nested field {first.name!r} and {second.name!r}")
    return T.StructType([first for (first,) in spellings])


def _physical(schema: Any) -> Any:
    """The schema under the names that the files use."""
    if isinstance(schema, list):
        return [_physical(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: _physical(value) for key, value in schema.items()}
    if "metadata" not in schema:
        return inner
    return inner | {"name": schema["metadata"].get(_PHYSICAL_NAME, schema["name"]), "metadata": {}}


def _marked_rows(spark: SparkSession, table: DeltaTable, added: pa.Table, root: str) -> DataFrame:
    """file, row: the rows that are deleted, though their file is live."""
    vectors = added["deletion_vector"].drop_null().to_pylist()
    if sum(vector["cardinality"] for vector in vectors) > MAX_MARKED_ROWS:
        raise InputError(
            f"The Delta table '{root}' marks over {MAX_MARKED_ROWS:,} rows as deleted. "
            f"Remove them with REORG TABLE ... APPLY (PURGE). Or: {_CURE}"
        )
    folder, marked = unquote(table.table_uri).rstrip("/"), []
    for batch in pa.RecordBatchReader.from_stream(table.deletion_vectors()):
        for path, is_live in zip(batch["filepath"], batch["selection_vector"], strict=True):
            _, inside = unquote(path.as_py()).split(folder, 1)
            rows = np.flatnonzero(~np.asarray(is_live.values))
            marked.append({"file": root + inside, "rows": rows})
    return spark.createDataFrame(pa.Table.from_pylist(marked)).select(
        "file", F.explode("rows").alias("row")
    )
