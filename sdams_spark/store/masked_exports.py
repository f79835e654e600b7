"""Masks the terms of the tables that `export` writes. Needs no Spark."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.privacy.masking import mask_terms
from sdams_spark.privacy.model_terms import personal_terms
from sdams_spark.store.model_record import ModelRecord
from sdams_spark.store.pools import Pool
from sdams_spark.store.store import Store
from sdams_spark.store.weights import from_parquet
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import Terms

_FILES_READ = 8


def masked_lexicon(table: pa.Table, records: Iterable[ModelRecord], store: Store) -> pa.Table:
    """Only an earlier release's model has details to mask. The stored reviews show which."""
    terms, is_personal = table["term"].combine_chunks(), np.zeros(len(table), bool)
    for record in (each for each in records if not each.is_without_personal_terms):
        is_own = np.ones(len(table), bool)
        if "language" in table.column_names:
            is_own = np.asarray(pc.equal(table["language"], record.language))
        texts, spec = islice(_texts(store), _FILES_READ), current_spec(record.language)
        is_personal[is_own] = personal_terms(Terms.all_of_kind(terms.filter(is_own)), texts, spec)
    placeholders = pc.if_else(pc.match_substring_regex(terms, r"\d"), "[reference]", "[name]")
    return table.set_column(0, "term", pc.if_else(is_personal, placeholders, terms))


def masked_graph(table: pa.Table) -> pa.Table:
    for at, name in enumerate(("term_a", "term_b")):
        table = table.set_column(at, name, mask_terms(table[name].combine_chunks()))
    return table


def _texts(store: Store) -> Iterator[pa.Array]:
    for folder in Pool(store).segments():
        for entry in store.table_files(folder):
            yield from_parquet(store.storage.read(f"{folder}/{entry.name}"))[
                "text"
            ].combine_chunks()
