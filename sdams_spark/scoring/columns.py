"""Adds the sentiment columns to a DataFrame, batch or streaming."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.table import column_named
from sdams_spark.serving.run_models import RunModels

ADDED = ("label", "score", "probability", "domain", "run", "terms")
_RESULT = "sentiment_score"


def with_sentiment(frame: DataFrame, text: Column, domain: Column, models: RunModels) -> DataFrame:
    """Only the text and the domain travel to Python, so the other columns stay as they are."""
    result = F.col(_RESULT)
    added = {
        "label": result["label"],
        "score": result["score"],
        "probability": result["probability"],
        "domain": domain,
        "run": F.lit(models.run),
    }
    if models.settings.top_terms:
        added["terms"] = result["terms"]
    return frame.withColumn(_RESULT, _prediction(text, domain, models)).select(
        *map(column_named, frame.columns),
        *(each.alias(f"sentiment_{name}") for name, each in added.items()),
    )


def refuse_scored(names: Sequence[str], where: str) -> None:
    for name in names:
        if name.lower() in (f"sentiment_{added}" for added in ADDED):
            raise InputError(
                f"{where} already has the column {name!r}, which scoring adds. "
                "Drop or rename it, or score the original reviews."
            )


def _prediction(text: Column, domain: Column, models: RunModels) -> Column:
    fields = {"label": "string", "score": "double", "probability": "double"}
    if models.settings.top_terms:
        fields["terms"] = "array<string>"

    def predict(texts: pd.Series, domains: pd.Series) -> pd.DataFrame:
        # The texts come as bytes, which spares Python from decoding and encoding each one.
        strings = pa.array(texts, pa.binary()).view(pa.string())
        codes, names = pd.factorize(domains.fillna("").where(texts.notna()))
        parts = []
        for code, name in enumerate(names):
            rows = np.flatnonzero(codes == code)
            columns = models.predict(name, strings.take(rows))
            parts.append(pa.table(columns).to_pandas().set_axis(rows))
        found = pd.concat(parts) if parts else pd.DataFrame(columns=list(fields))
        return found.reindex(range(len(texts)))

    schema = ", ".join(f"{name} {kind}" for name, kind in fields.items())
    return F.pandas_udf(predict, schema)(text.cast("binary"), domain)  # type: ignore[call-overload]
