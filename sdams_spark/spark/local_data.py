"""Takes pandas objects and plain lists to Spark, and results back to their rows."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import DataFrame, SparkSession

from sdams_spark.common.errors import InputError
from sdams_spark.spark.session import start_session

_ROW = "sdams_row_number"


def session_for(inputs: Iterable[Any]) -> SparkSession:
    """That of a Spark DataFrame among the inputs, or the caller's, or else a new local one."""
    theirs = (each.sparkSession for each in inputs if isinstance(each, DataFrame))
    try:
        return next(theirs, None) or SparkSession.active()
    except PySparkRuntimeError:
        return start_session({})


def as_pandas(data: Any) -> pd.DataFrame:
    """A table as it is; or from texts, (text, label) pairs or dicts."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("text")
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise TypeError(f"Give a DataFrame or a list of texts, not a {type(data).__name__}.")
    rows = list(data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows)
    if rows and all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
        return pd.DataFrame(rows, columns=["text", "label"])
    if not all(map(pd.api.types.is_scalar, rows)):
        raise TypeError("A list must hold only texts, only (text, label) pairs, or only dicts.")
    return pd.DataFrame({"text": pd.Series(rows, dtype=object)})


def as_spark(data: Any, spark: SparkSession, wanted: Iterable[str | None] = ()) -> DataFrame:
    """A level of a pandas index becomes a column if its name is `wanted`."""
    if isinstance(data, DataFrame):
        return data
    table = as_pandas(data)
    levels = {name for name in wanted if name and name in table.index.names and name not in table}
    return spark.createDataFrame(_cells(table.reset_index(sorted(levels))))


def with_added_columns(data: Any, add: Callable[[DataFrame], DataFrame]) -> Any:
    """What `add` makes of a Spark DataFrame. Other data comes back as pandas, with its index.

    Only the new columns travel back, so the caller's keep their types.
    """
    if isinstance(data, DataFrame):
        return add(data)
    table = as_pandas(data)
    cells = _cells(table).append_column(_ROW, pa.array(np.arange(len(table))))
    result = add(session_for(()).createDataFrame(cells))
    added = result.select(_ROW, *result.columns[cells.num_columns :]).toArrow().sort_by(_ROW)
    columns = {name: added[name].to_pandas().array for name in added.column_names[1:]}
    return table.iloc[added[_ROW].to_numpy()].assign(**columns)


def _cells(table: pd.DataFrame) -> pa.Table:
    """Every value as text, as in a CSV file, since a pandas column may mix types."""
    try:
        columns = [pa.array(values.astype("string"), pa.string()) for _, values in table.items()]
    except UnicodeError as error:
        raise InputError(f"A text is not valid Unicode: {error}.") from error
    return pa.table(columns, list(map(str, table.columns)))
