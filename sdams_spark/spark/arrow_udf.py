"""Runs a function of Arrow arrays on columns of text."""

from collections.abc import Callable

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type


def on_texts(function: Callable[..., pa.Array], result: pa.DataType, *columns: Column) -> Column:
    """The texts travel as bytes, which spares Python from decoding and encoding each one."""

    def on_bytes(*arrays: pa.Array) -> pa.Array:
        return function(*(each.cast(pa.binary()).view(pa.string()) for each in arrays))

    def through_pandas(*series: pd.Series) -> pd.Series:
        found = on_bytes(*(pa.array(each, pa.binary()) for each in series))
        return (pa.Table.from_struct_array(found) if result.num_fields else found).to_pandas()

    arguments, schema = [each.cast("binary") for each in columns], from_arrow_type(result)
    if hasattr(F, "arrow_udf"):  # Spark 4.0 has none.
        return F.arrow_udf(on_bytes, schema)(*arguments)  # type: ignore[call-overload]
    return F.pandas_udf(through_pandas, schema)(*arguments)  # type: ignore[call-overload]
