"""Tables for people. No term can start with =, +, - or @, so a spreadsheet finds no formula."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sdams_spark.store.manifest import Corpus
from sdams_spark.store.store import Store


def graph_table(store: Store, corpus: Corpus, domain: str) -> pa.Table:
    """Every counted pair of a domain, commonest first."""
    corpus.require(domain)
    parts = [
        part.filter(pc.field("domain") == domain) for part in store.read_table(corpus, "pairs")
    ]
    pairs = pa.concat_tables(parts).drop_columns("domain")
    seen = pc.add(pairs["coherent"], pairs["opposite"])
    relation = pc.divide(pc.subtract(pairs["coherent"], pairs["opposite"]), seen.cast(pa.float64()))
    pairs = pairs.append_column("relation", relation).append_column("seen", seen)
    order = [("seen", "descending"), ("term_a", "ascending"), ("term_b", "ascending")]
    return pairs.sort_by(order).drop_columns("seen")


def as_csv(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    sink.write(f"{','.join(table.column_names)}\n".encode())
    csv.write_csv(table, sink, csv.WriteOptions(include_header=False))
    return sink.getvalue().to_pybytes()
