"""The commonest pairs and words of each domain: the part of its counts that the driver holds."""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus.warehouse import LAYOUTS, Warehouse
from sdams_spark.learn.domain_text import DomainText
from sdams_spark.settings.sections import Limits
from sdams_spark.spark.sampling import ranked
from sdams_spark.store.manifest import PAIRS, WORD_COUNTS, Corpus, Layers
from sdams_spark.store.store import Store, corpus_path
from sdams_spark.store.weights import to_parquet

_SMALL_BYTES = 4_000_000
"""Tables up to this size are read whole, which is quicker than a Spark job."""
_TOPS = {PAIRS: "top_pairs", WORD_COUNTS: "top_words"}
_UNITS = {PAIRS: ("edges", "word pairs"), WORD_COUNTS: ("words", "words")}
"""What a table's rows are called in `DomainCounts` and `limits.max_*`, and in a note."""


def commonest(counts: DataFrame, table: str, limit: int) -> DataFrame:
    _, (_, *terms), values, _ = LAYOUTS[table]
    order = [F.expr(" + ".join(values)).desc(), *map(F.asc, terms)]
    return ranked(counts, ["domain"], order, limit).drop("rank")


def write_top(
    warehouse: Warehouse, corpus: Corpus, table: str, limits: Limits, appended_to: Corpus | None
) -> None:
    """Store the top of one of the corpus's tables, and record its sizes."""
    store, top, (unit, noun) = warehouse.store, _TOPS[table], _UNITS[table]
    limit, layers = getattr(limits, f"max_{unit}"), corpus.layers[table]
    parts = [empty(table)]
    if appended_to and _can_build_on(appended_to, layers, table, limit):
        parts += store.read_table(appended_to, top)
        layers = {id: size for id, size in layers.items() if id == corpus.id}
    if sum(layers.values()) <= _SMALL_BYTES:
        parts += store.read_folders(store.checked_layers(table, layers))
    else:
        parts.append(commonest(warehouse.of_layers(table, layers), table, limit).toArrow())
    rows = pa.concat_tables(part.cast(parts[0].schema) for part in parts)
    by_domain = {name: _commonest(rows, name, table, limit) for name in corpus.domains}

    content = to_parquet(pa.concat_tables(by_domain.values()))
    store.storage.write(f"{corpus_path(corpus.id, top)}/top.parquet", content)
    corpus.layers[top], corpus.top_sizes[top] = {corpus.id: len(content)}, limit
    for name, kept in by_domain.items():
        setattr(corpus.domains[name], unit, len(kept))
    if capped := ", ".join(name for name, kept in by_domain.items() if len(kept) == limit):
        note = f"Training uses the {limit:,} commonest {noun} of {capped} (limits.max_{unit})."
        if note not in corpus.notes:
            corpus.notes.append(note)


def _can_build_on(before: Corpus, layers: Layers, table: str, limit: int) -> bool:
    """Whether the top before an append and the append's own layer will do for the new top.

    A row can enter the top only if the append touched it. A layer of pairs has totals, so their
    top is exact. One of words has only gains, so a word that enters lacks its earlier, small
    count. That is made good whenever layers are merged, and always while the table is small.
    """
    if before.top_sizes.get(_TOPS[table]) != limit:
        return False
    if LAYOUTS[table].combine == "max":
        return True
    own = sum(size for id, size in layers.items() if id not in before.layers[table])
    is_merged = not before.layers[table].keys() <= layers.keys()
    return not is_merged and own <= _SMALL_BYTES < sum(layers.values())


def aggregates(store: Store, corpus: Corpus) -> list[DomainText]:
    """Every domain with its pruned graph and word counts, but no reviews. Needs no Spark."""
    pairs, words = (pa.concat_tables(store.read_table(corpus, top)) for top in _TOPS.values())
    nothing = pa.array([], pa.string())
    return [
        DomainText(
            name,
            nothing,
            np.empty(0),
            nothing,
            of_domain(pairs, name).sort_by([("term_a", "ascending"), ("term_b", "ascending")]),
            of_domain(words, name).sort_by("term"),
            counts.reviews,
            counts.language,
        )
        for name, counts in corpus.domains.items()
    ]


def of_domain(table: pa.Table, name: str) -> pa.Table:
    return table.filter(pc.field("domain") == name).drop_columns("domain")


def _commonest(rows: pa.Table, domain: str, table: str, limit: int) -> pa.Table:
    """As `commonest`, for one domain's rows, of which several may have the same key."""
    _, keys, values, combine = LAYOUTS[table]
    grouped = rows.filter(pc.field("domain") == domain).group_by(keys)
    latest = grouped.aggregate([(value, combine) for value in values]).rename_columns(keys + values)
    seen = latest.append_column("seen", reduce(pc.add, latest.select(values).columns))
    order = [("seen", "descending"), *((key, "ascending") for key in keys)]
    return seen.sort_by(order)[:limit].drop_columns("seen")


def empty(table: str) -> pa.Table:
    _, keys, values, _ = LAYOUTS[table]
    return pa.schema(dict.fromkeys(keys, "string") | dict.fromkeys(values, "int64")).empty_table()
