"""A domain's whole graph, sorted in bounded memory however large it is."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.store.manifest import PAIRS, Corpus
from sdams_spark.store.store import Store

_ROWS_AT_ONCE = 50_000
_PAIR = ["term_a", "term_b", "coherent", "opposite"]
_GRAPH = pa.schema(
    zip([*_PAIR, "relation"], ["string", "string", "int64", "int64", "float64"], strict=True)
)
_COMMONEST_FIRST = """
    SELECT term_a, term_b, c, o, 1.0 * (c - o) / (c + o)
    FROM (SELECT term_a, term_b, max(coherent) c, max(opposite) o FROM pairs GROUP BY 1, 2)
    ORDER BY c + o DESC, term_a, term_b
"""


def graph_tables(store: Store, corpus: Corpus, domain: str) -> Iterator[pa.Table]:
    """Every counted pair of a domain, commonest first, in one or more parts. Needs no Spark."""
    corpus.require(domain)
    if not corpus.domains[domain].has_graph:
        raise InputError(
            f"The domain {domain!r} has no graph. English domains get one from a `refresh` "
            "without --no-graph."
        )
    parts = store.read_table(corpus, PAIRS)
    return _sorted_on_disk(part.filter(pc.field("domain") == domain) for part in parts)


def _sorted_on_disk(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    with closing(sqlite3.connect("")) as database:  # No name means a temporary file.
        database.execute(f"CREATE TABLE pairs ({', '.join(_PAIR)})")
        for batch in (batch for part in parts for batch in part.to_batches(_ROWS_AT_ONCE)):
            rows = zip(*batch.select(_PAIR).to_pydict().values(), strict=True)
            database.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?)", rows)
        cursor = database.execute(_COMMONEST_FIRST)
        yield _GRAPH.empty_table()
        while found := cursor.fetchmany(_ROWS_AT_ONCE):
            yield pa.table(list(map(list, zip(*found, strict=True))), schema=_GRAPH)
