"""The tables that `export` writes of a graph or a lexicon. They need no Spark."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.common.errors import InputError
from sdams_spark.privacy.masking import mask_terms
from sdams_spark.privacy.model_terms import personal_terms
from sdams_spark.store.manifest import PAIRS, Corpus, ModelRecord
from sdams_spark.store.pools import Pool
from sdams_spark.store.store import Store
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Terms

_ROWS_AT_ONCE, _FILES_READ = 50_000, 8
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
    """Every counted pair of a domain, commonest first, in one or more parts."""
    corpus.require(domain)
    if not corpus.domains[domain].has_graph:
        raise InputError(
            f"The domain {domain!r} has no graph. English domains get one from a `refresh` "
            "without --no-graph."
        )
    parts = store.read_table(corpus, PAIRS)
    return _sorted_on_disk(part.filter(pc.field("domain") == domain) for part in parts)


def _sorted_on_disk(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """SQLite sorts in bounded memory, however large the graph is."""
    with closing(sqlite3.connect("")) as database:  # No name means a temporary file.
        database.execute(f"CREATE TABLE pairs ({', '.join(_PAIR)})")
        for batch in (batch for part in parts for batch in part.to_batches(_ROWS_AT_ONCE)):
            rows = zip(*batch.select(_PAIR).to_pydict().values(), strict=True)
            database.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?)", rows)
        cursor = database.execute(_COMMONEST_FIRST)
        yield _GRAPH.empty_table()
        while found := cursor.fetchmany(_ROWS_AT_ONCE):
            yield pa.table(list(map(list, zip(*found, strict=True))), schema=_GRAPH)


def masked_lexicon(table: pa.Table, records: Iterable[ModelRecord], store: Store) -> pa.Table:
    """Only an earlier release's model has details to mask. The stored reviews show which."""
    terms, is_personal = table["term"].combine_chunks(), np.zeros(len(table), bool)
    for record in (each for each in records if not each.is_without_personal_terms):
        is_own = np.ones(len(table), bool)
        if "language" in table.column_names:
            is_own = np.asarray(pc.equal(table["language"], record.language))
        files = islice(store.read_folders(Pool(store).segments()), _FILES_READ)
        texts, spec = (f["text"].combine_chunks() for f in files), current_spec(record.language)
        is_personal[is_own] = personal_terms(Terms.all_of_kind(terms.filter(is_own)), texts, spec)
    placeholders = pc.if_else(pc.match_substring_regex(terms, r"\d"), "[reference]", "[name]")
    return table.set_column(0, "term", pc.if_else(is_personal, placeholders, terms))


def masked_graph(table: pa.Table) -> pa.Table:
    for at, name in enumerate(("term_a", "term_b")):
        table = table.set_column(at, name, mask_terms(table[name].combine_chunks()))
    return table
