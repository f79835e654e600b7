"""The reviews that are sampled on the way, as the page's evidence and for estimating impact."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.reading.mentions import Read

LEFT_OVER = -1
"""In place of a theme's number."""
_PACKED_REVIEWS = 200


def sampled_reviews(
    batch: pa.RecordBatch, read: Read, reviews: pd.DataFrame, themes: NDArray, is_sampled: NDArray
) -> pa.Table:
    """Each with its `marks`, and in `rest` the log-odds of its clauses that are on no theme.

    `reviews` describes the batch's rows, and `themes` has the number of each mention's.
    """
    rows, mentions, clauses = np.flatnonzero(is_sampled), read.mentions, read.clauses
    row, clause = mentions["row"].to_numpy(), mentions["clause"].to_numpy()
    order = np.lexsort((clause, row))
    order = order[is_sampled[row[order]]]
    marks = clauses.select(["start", "end", "own"]).take(clause[order])
    marks = marks.append_column("theme", [themes[order]])
    for name in ("side", "detail"):
        marks = marks.append_column(name, mentions[name].take(order))
    ends = np.searchsorted(row[order], np.r_[rows, len(batch)]).astype(np.int32)
    fields = [column.combine_chunks() for column in marks.columns]

    is_rest = np.ones(len(clauses), bool)
    is_rest[clause[themes != LEFT_OVER]] = False
    rest_rows, own = clauses["row"].to_numpy()[is_rest], clauses["own"].to_numpy()[is_rest]
    rest, evidence = (np.bincount(rest_rows, each, len(batch)) for each in (own, np.abs(own)))

    described = reviews[["group", "period", "log_odds", "is_positive", "outcome"]].reset_index()
    given = batch.select(["reading", "file", "position", "day", "label_value", "draw"])
    columns = {name: given[name].take(rows) for name in given.column_names}
    columns |= {name: described[name].to_numpy()[rows] for name in described}
    return pa.table(
        columns
        | {
            "text": read.texts.take(rows),
            "rest": np.where(evidence > 0, rest, np.nan)[rows],
            "marks": pa.ListArray.from_arrays(
                ends, pa.StructArray.from_arrays(fields, marks.column_names)
            ),
        }
    )


def flat_marks(sample: pa.Table) -> pd.DataFrame:
    """The marks of all its reviews, each with its review's `row`."""
    marks = sample["marks"].combine_chunks()
    flat = pa.Table.from_struct_array(marks.flatten()).to_pandas()
    return flat.assign(row=pc.list_parent_indices(marks).to_numpy())


def pack(sample: pa.Table) -> list[bytes]:
    """In pieces that can travel as values among the counts; at least one, for its schema."""
    packed = []
    for start in range(0, max(len(sample), 1), _PACKED_REVIEWS):
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), sample.schema) as stream:
            stream.write_table(sample[start : start + _PACKED_REVIEWS])
        packed.append(sink.getvalue().to_pybytes())
    return packed


def unpack(packed: Iterable[bytes]) -> pa.Table:
    """In the order of their draws, so that any start of the table is a fair sample."""
    return pa.concat_tables(pa.ipc.open_stream(each).read_all() for each in packed).sort_by("draw")
