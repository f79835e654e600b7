"""A model's weights as Parquet, and the record that goes with them."""

import hashlib
from dataclasses import dataclass, fields

import pyarrow as pa
import pyarrow.parquet as pq

from sdams_spark.learn.lexicon import PARTS, Lexicon
from sdams_spark.learn.model import DomainFit, LinearModel
from sdams_spark.store.model_record import ModelRecord


@dataclass(frozen=True)
class StoredModel:
    """A lexicon in the form in which it is stored, and sent to executors."""

    record: ModelRecord
    content: bytes

    def __hash__(self) -> int:
        return hash(self.record.sha256)

    @classmethod
    def of(cls, lexicon: Lexicon, fit: DomainFit, method: str, run: str) -> "StoredModel":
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
            **{each.name: getattr(fit, each.name) for each in fields(fit) if each.name != "model"},
        )
        return cls(record, content)

    def open(self) -> Lexicon:
        table, record = from_parquet(self.content), self.record
        model = LinearModel(
            **{part: table[part].to_numpy() for part in PARTS},
            intercept=record.intercept,
            length_power=record.length_power,
            slope=record.slope,
        )
        return Lexicon(table["term"].combine_chunks(), model, record.features, record.tagger)


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()
