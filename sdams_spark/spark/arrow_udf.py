"""Runs a function of Arrow arrays on columns of text."""

from collections.abc import Callable
from typing import Any, cast

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from sdams_spark.spark.worker_errors import hide_broken_pipes


def on_texts(
    function: Callable[..., pa.Array], result: pa.DataType, *columns: Column, once: bool = False
) -> Column:
    """The texts travel as bytes, which spares Python from decoding and encoding each one.

    `once` keeps Spark from running it a second time, for a later filter on its result.
    """

    def on_bytes(*arrays: pa.Array) -> pa.Array:
        hide_broken_pipes()
        return function(*(each.cast(pa.binary()).view(pa.string()) for each in arrays))

    def through_pandas(*series: pd.Series) -> pd.Series:
        found = on_bytes(*(pa.array(each, pa.binary()) for each in series))
        is_table = pa.types.is_struct(result)
        return (pa.Table.from_struct_array(found) if is_table else found).to_pandas()

    udf: Any = getattr(F, "arrow_udf", None)  # Spark 4.0 has none.
    schema = from_arrow_type(result)
    udf = udf(on_bytes, schema) if udf else cast(Any, F.pandas_udf)(through_pandas, schema)
    return (udf.asNondeterministic() if once else udf)(*(each.cast("binary") for each in columns))
