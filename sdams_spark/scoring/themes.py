"""A row for each review, theme and side, with the input's columns."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.privacy.masking import mask_with_ranges
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.reviews.readings import Reading
from sdams_spark.scoring.output import PLACE
from sdams_spark.scoring.score import inputs_with
from sdams_spark.serving.run_models import RunModels
from sdams_spark.serving.verdicts import LABELS
from sdams_spark.spark.arrow_udf import on_texts

_SCHEMA = pa.schema(
    dict.fromkeys(("theme", "theme_label"), pa.string())
    | {"theme_score": pa.float64(), "theme_quote": pa.string()}
)
ADDED = _SCHEMA.names
_FOUND = pa.list_(pa.struct(_SCHEMA))


def theme_rows(
    readings: Sequence[Reading], models: RunModels, show_personal_data: bool
) -> DataFrame:
    """With a `PLACE`. Only the text and the domain travel to Python."""

    def add(reading: Reading, rows: DataFrame) -> DataFrame:
        find = partial(_themes_of_rows, models.for_inputs([reading.source]), show_personal_data)
        found = F.posexplode(on_texts(find, _FOUND, reading.text, reading.domain))
        rows = rows.select("*", found.alias("nth", "found")).select("*", "found.*")
        return rows.withColumn(PLACE, F.col(PLACE).withField("nth", F.col("nth")))

    return inputs_with(readings, ADDED, add)


def themes_by_review(read: Read, show_personal_data: bool = False) -> pa.Table:
    """`row`, and the added columns, with each review's strongest first.

    A theme's clauses on one side add up to its score, and the strongest of them is its quote.
    A review with no theme has one row of nulls.
    """
    mentions = read.mentions.filter(pc.field("theme").is_valid())
    size = pc.add(pc.abs(mentions["score"]), pc.multiply(mentions["strength"], 1e-3))
    mentions = mentions.take(pc.array_sort_indices(size.combine_chunks(), "descending"))
    grouped = mentions.group_by(["row", "theme", "side"], use_threads=False)
    found = grouped.aggregate([("score", "sum"), ("clause", "first")])
    found = found.take(np.lexsort((-np.abs(found["score_sum"]), found["row"])))
    labels = pa.array(LABELS).take(pc.add(found["side"], 1))
    clauses = read.clauses.take(found["clause_first"])
    quotes = clauses["text"] if show_personal_data else _masked_clauses(read, clauses)
    columns = [found["row"], found["theme"], labels, found["score_sum"], quotes]
    without = np.setdiff1d(np.flatnonzero(~read.is_blank), found["row"])
    tables = [pa.table(columns, ["row", *ADDED]), pa.table({"row": without})]
    return pa.concat_tables(tables, promote_options="default").sort_by("row")


def _masked_clauses(read: Read, clauses: pa.Table) -> pa.Array:
    """Each is masked within its review, since a detail that is cut is not found."""
    texts, languages, quotes = read.texts.to_pylist(), read.languages.to_pylist(), list[str]()
    places = zip(*clauses.select(["row", "start", "end"]).to_pydict().values(), strict=True)
    for row, own in groupby(places, itemgetter(0)):
        text, ranges = mask_with_ranges(texts[row], [each[1:] for each in own], languages[row])
        quotes += (text.encode()[start:end].decode() for start, end in ranges)
    return pa.array(quotes, pa.string())


def _themes_of_rows(
    models: RunModels, is_shown: bool, texts: pa.Array, domains: pa.Array
) -> pa.Array:
    parts = [_SCHEMA.insert(0, pa.field("row", pa.int64())).empty_table()]
    for domain in pc.unique(domains.filter(texts.is_valid())).drop_null().to_pylist():
        rows = pc.indices_nonzero(pc.equal(domains, domain)).cast(pa.int64())
        found = themes_by_review(read_reviews(models, domain, texts.take(rows)), is_shown)
        parts.append(found.set_column(0, "row", rows.take(found["row"])))
    table = pa.concat_tables(parts).sort_by("row")
    ends = np.searchsorted(table["row"], np.arange(len(texts) + 1)).astype(np.int32)
    values = [column.combine_chunks() for column in table.select(ADDED).columns]
    return pa.ListArray.from_arrays(ends, pa.StructArray.from_arrays(values, fields=list(_SCHEMA)))
