"""A model's weights as Parquet, and the record that goes with them."""

import hashlib
from dataclasses import fields

import pyarrow as pa
import pyarrow.parquet as pq

from sdams_spark.learn.model import DomainFit, LinearModel
from sdams_spark.lexicon import PARTS, Lexicon
from sdams_spark.store.manifest import ModelRecord


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()


def serialise(lexicon: Lexicon, fit: DomainFit, method: str, run: str) -> tuple[ModelRecord, bytes]:
    model = lexicon.model
    parts = {part: getattr(model, part) for part in PARTS}
    content = to_parquet(pa.table({"term": lexicon.terms, **parts}))
    record = ModelRecord(
        sha256=hashlib.sha256(content).hexdigest(),
        method=method,
        trained_in=run,
        terms=len(lexicon.terms),
        features=lexicon.features,
        tagger=lexicon.tagger,
        intercept=model.intercept,
        length_power=model.length_power,
        slope=model.slope,
        **{field.name: getattr(fit, field.name) for field in fields(fit) if field.name != "model"},
    )
    return record, content


def deserialise(record: ModelRecord, content: bytes) -> Lexicon:
    table = from_parquet(content)
    from_global, from_sources, from_target = (table[part].to_numpy() for part in PARTS)
    model = LinearModel(
        from_global, from_sources, from_target, record.intercept, record.length_power, record.slope
    )
    return Lexicon(table["term"].combine_chunks(), model, record.features, record.tagger)
