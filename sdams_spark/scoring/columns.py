"""Adds the sentiment columns to a DataFrame, batch or streaming."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sdams_spark.reviews.table import column_named
from sdams_spark.serving.run_models import RunModels
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.store.weights import StoredModel

_NAMES = ("label", "score", "probability", "domain", "run", "terms", "second_opinion")
ADDED = tuple(f"sentiment_{name}" for name in _NAMES)
_RESULT = "sentiment_score"
_FLAGS = {"is_foreign": pa.bool_(), "has_others_words": pa.bool_()}


def with_sentiment(
    frame: DataFrame,
    text: Column,
    domain: Column,
    models: RunModels,
    flags: bool = False,
    masks_terms: bool = False,
) -> DataFrame:
    """Only the text and the domain travel to Python, so the other columns stay as they are.

    With `flags`, is_foreign and has_others_words come before the sentiment. `masks_terms` is for
    models of earlier releases, which may have personal details among their terms.
    """
    result = F.col(_RESULT)
    added = {name: result[name] for name in _fields(models)}
    added |= {"domain": domain, "run": F.lit(models.run)}
    return frame.withColumn(_RESULT, _prediction(text, domain, models, masks_terms)).select(
        *map(column_named, frame.columns),
        *(result[name].alias(name) for name in _FLAGS if flags),
        *(added[name].alias(f"sentiment_{name}") for name in _NAMES if name in added),
    )


def _fields(models: RunModels) -> dict[str, pa.DataType]:
    fields = {"label": pa.string(), "score": pa.float64(), "probability": pa.float64()}
    if models.settings.top_terms:
        fields["terms"] = pa.list_(pa.string())
    if models.settings.second_opinion:
        fields["second_opinion"] = pa.bool_()
    return fields


def _prediction(text: Column, domain: Column, models: RunModels, masks_terms: bool) -> Column:
    result = pa.struct(_fields(models) | _FLAGS)

    def predict(texts: pa.Array, domains: pa.Array) -> pa.Array:
        groups = pc.if_else(texts.is_valid(), domains.fill_null(""), None).dictionary_encode()
        codes, parts = groups.indices.fill_null(-1).to_numpy(), [pa.nulls(1, result)]
        places = np.zeros(len(texts), np.int64)
        for code, name in enumerate(groups.dictionary.to_pylist()):
            rows = np.flatnonzero(codes == code)
            places[rows] = sum(map(len, parts)) + np.arange(len(rows))
            own = texts if len(rows) == len(texts) else texts.take(rows)
            columns = models.predict(name, own)
            if masks_terms and "terms" in columns:
                columns["terms"] = _masked(columns["terms"], own, models.languages(name).values())
            parts.append(
                pa.StructArray.from_arrays([columns[f.name] for f in result], fields=result)
            )
        return pa.concat_arrays(parts).take(places)

    return on_texts(predict, result, text, domain)


def _masked(terms: pa.Array, texts: pa.Array, models: Collection[StoredModel]) -> pa.Array:
    if all(model.record.is_without_personal_terms for model in models):
        return terms
    from sdams_spark.privacy.masking import mask_from

    rows = zip(texts.to_pylist(), terms.to_pylist(), strict=True)
    return pa.array([own and mask_from(text, own) for text, own in rows], terms.type)
