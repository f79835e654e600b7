"""The one pass over the text: executors read each review, add up its facts, and keep a sample.

A review's facts are a sparse row: `TALLIES`, a 1 for its language, and then for each of the plan's
subjects, whether it praises it, complains of it, and mentions it at all.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from scipy import sparse

from sdams_spark.insights.plan import Plan
from sdams_spark.insights.ratings import Rating, Ratings
from sdams_spark.privacy.masking import mask_text
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.spark.arrow_udf import on_texts
from sdams_spark.spark.sampling import draw
from sdams_spark.spark.session import shuffle_partitions
from sdams_spark.stats.counts import COMPLAINT, MENTION, PRAISE, UNDATED
from sdams_spark.text.batching import batches
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.copies import MIN_COPY_BYTES, wordings
from sdams_spark.text.keys import review_ids
from sdams_spark.text.languages.mix import DEFAULT_LANGUAGE

TALLIES = ["reviews", "judged", "positive", "rated", "rated_positive", "outcome"]
TALLIES += ["labeled", "labeled_positive"]
_SUMS = pa.schema(
    {"domain": pa.string(), "cell": pa.int64(), "fact": pa.int64(), "sample": pa.binary()}
    | {"rows": pa.float64(), "distinct": pa.float64()}
)
"""A row has either the sums of a fact in a cell, or some sampled reviews as an Arrow stream."""
_FEWEST_IN_A_TASK, _MOST_IN_A_TASK, _REVIEWS_IN_A_STREAM = 5000, 100_000, 200
_ANY_REVIEW = "Good, but Anna was slow."
_STOCK_PERIODS = 3
"""A text that recurs in this many periods is a stock answer, as in a survey, and not a copy."""


class _Batch(NamedTuple):
    reviews: pd.DataFrame
    facts: sparse.csr_array
    sample: pa.Table


def scan(
    survey: Survey, plans: Sequence[Plan], models: RunModels, ratings: Ratings, seed: int
) -> pa.Table:
    """`_SUMS`, where a cell is group * (periods + 1) + period + 1."""

    def run(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        by_name, read = {plan.domain: plan for plan in plans}, defaultdict[str, list](list)
        for batch in stream:
            for name in pc.unique(batch["domain"]).to_pylist():
                own = batches(batch.filter(pc.equal(batch["domain"], name)))
                read[name] += [_read(each, by_name[name], models, ratings) for each in own]
        for name, parts in read.items():
            yield from _sums(parts, by_name[name])

    size = sum(each.reviews for each in survey.domains.values())
    most = shuffle_partitions(survey.reviews.sparkSession)
    tasks = max(min(most, size // _FEWEST_IN_A_TASK), size // _MOST_IN_A_TASK + 1)
    # All copies of a text must reach one task. A short text is nobody's copy.
    wording = on_texts(lambda texts: pa.array(wordings(texts)), pa.int64(), F.col("text"))
    key = F.when(F.octet_length("text") >= MIN_COPY_BYTES, wording)
    reviews = survey.reviews.withColumns(
        {
            "key": key.otherwise(F.xxhash64("reading", "position")),
            "draw": draw("text", "position", seed=seed),
        }
    )
    sums = reviews.repartition(tasks, "key").mapInArrow(run, from_arrow_schema(_SUMS))
    totals = (F.sum(name).alias(name) for name in ("rows", "distinct"))
    return sums.groupBy("domain", "cell", "fact", "sample").agg(*totals).toArrow()


def warm_up_worker(spark: SparkSession) -> None:
    """Has a Python worker import this module and load its kernels, which takes it some seconds."""

    def load(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        split_clauses(pa.array([_ANY_REVIEW]), DEFAULT_LANGUAGE)
        yield from stream

    spark.range(1, numPartitions=1).mapInArrow(load, "id long").collect()


def warm_up_driver() -> None:
    """Loads the kernels here too, and the lists of names that masking needs."""
    split_clauses(pa.array([mask_text(_ANY_REVIEW, DEFAULT_LANGUAGE)]), DEFAULT_LANGUAGE)


def _read(batch: pa.RecordBatch, plan: Plan, models: RunModels, ratings: Ratings) -> _Batch:
    read = read_reviews(models, plan.domain, batch["text"])
    reviews = _described(batch, read, plan, ratings)
    mentions, has_text = _numbered(read.mentions, plan), ~read.is_blank
    chances = plan.chances(reviews["group"].to_numpy(), reviews["rating"].notna().to_numpy())
    is_sampled = has_text & (reviews["draw"] < chances).to_numpy()
    columns = {name: pa.array(reviews[name].to_numpy()) for name in reviews} | {
        **{name: batch[name] for name in ("file", "day", "label_value")},
        "text": read.texts,
        "written": read.written,
        "language": read.languages,
        "chance": chances,
        "rest": _log_odds_off_themes(read, mentions[mentions["theme"] < len(plan.themes)]),
        "marks": _marks(read, mentions),
    }
    sample, facts = pa.table(columns).filter(is_sampled), _facts(reviews, read, mentions, plan)
    sample = sample.drop_columns("written").append_column("id", review_ids(sample["written"]))
    return _Batch(reviews[has_text], facts[has_text], sample)


def _numbered(mentions: pa.Table, plan: Plan) -> pd.DataFrame:
    """The mentions, with themes as numbers. One of "Other" gets a second row for its detail."""
    themes, others = (
        pc.index_in(mentions[column], pa.array(names, pa.string()))
        for column, names in (("theme", plan.themes), ("detail", plan.others))
    )
    rows, none = mentions.select(["row", "clause", "side"]), len(plan.themes)
    within = rows.append_column("theme", pc.add(others, none + 1)).drop_null()
    parts = rows.append_column("theme", themes.fill_null(none)), within
    return pd.concat([each.to_pandas() for each in parts], ignore_index=True)


def _described(batch: pa.RecordBatch, read: Read, plan: Plan, ratings: Ratings) -> pd.DataFrame:
    """A review's `verdict` is its `rating` if it has one, or else its label: 1, 0 or NaN."""
    reviews = batch.select(["reading", "position", "key", "draw"]).to_pandas()
    days = batch["day"].to_numpy(zero_copy_only=False)
    is_undated = np.isnat(days) | np.isin(days, np.array(plan.stray_days, days.dtype))
    period = np.searchsorted(np.array(plan.periods, days.dtype), days, "right") - 1
    values = zip(reviews["reading"], batch["label_value"].to_pylist(), strict=True)
    rating, outcome = np.array([ratings.by_value[at].get(v, Rating()) for at, v in values]).T
    label = np.where(read.labels, read.labels > 0, np.nan)
    return reviews.assign(
        group=pc.index_in(batch["group"], pa.array(plan.groups)).to_numpy(),
        period=np.where(is_undated, UNDATED, period),
        label=label,
        rating=rating,
        outcome=outcome,
        verdict=np.where(np.isnan(rating), label, rating),
    )


def _facts(
    reviews: pd.DataFrame, read: Read, mentions: pd.DataFrame, plan: Plan
) -> sparse.csr_array:
    """A review counts once for a subject and side, however many of its clauses say so."""
    verdict, rating, outcome, label = (
        reviews[n] for n in ("verdict", "rating", "outcome", "label")
    )
    tallies = [np.ones(len(reviews)), verdict.notna(), verdict == 1, rating.notna(), rating == 1]
    tallies += [outcome.fillna(0), label.notna(), label == 1]
    tallies += [pc.equal(read.languages, code).fill_null(False) for code in plan.languages]

    side, rows, themes = (mentions[name].to_numpy() for name in ("side", "row", "theme"))
    ways = {PRAISE: side > 0, COMPLAINT: side < 0, MENTION: np.ones(len(side), bool)}
    said = np.zeros((len(reviews), len(plan.subjects), len(ways)), bool)
    for way, is_so in ways.items():
        said[rows[is_so], themes[is_so], way] = True
    by_subject = np.hstack([said[:, themes].any(axis=1) for themes in plan.subjects])
    parts = (np.column_stack(tallies), by_subject)
    return sparse.hstack([sparse.csr_array(each) for each in parts], format="csr")


def _log_odds_off_themes(read: Read, themed: pd.DataFrame) -> NDArray:
    """For each review, the sum over its clauses that are on no theme; NaN if those say nothing."""
    rows, own = (np.delete(read.clauses[n].to_numpy(), themed["clause"]) for n in ("row", "own"))
    total, evidence = (np.bincount(rows, each, len(read.texts)) for each in (own, np.abs(own)))
    return np.where(evidence > 0, total, np.nan)


def _marks(read: Read, mentions: pd.DataFrame) -> pa.ListArray:
    """Each review's mentions, in the order of its text."""
    mentions = mentions.sort_values(["row", "clause"], kind="stable")
    clauses = read.clauses.select(["start", "end", "own"]).take(mentions["clause"].to_numpy())
    fields = {name: clauses[name].to_numpy() for name in clauses.column_names}
    fields |= {name: mentions[name].to_numpy() for name in ("theme", "side")}
    ends = np.searchsorted(mentions["row"], np.arange(len(read.texts) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(ends, pa.record_batch(fields).to_struct_array())


def _sums(parts: Sequence[_Batch], plan: Plan) -> Iterator[pa.RecordBatch]:
    reviews = pd.concat([each.reviews for each in parts], ignore_index=True)
    facts = sparse.vstack([each.facts for each in parts], format="coo")
    cells = (reviews["group"] * (len(plan.periods) + 1) + reviews["period"] + 1).to_numpy()
    is_distinct = ~is_copy(reviews, "period" if len(plan.periods) > 1 else "group")
    entries = {"cell": cells[facts.row], "fact": facts.col, "rows": facts.data}
    sums = pd.DataFrame(entries).assign(distinct=facts.data * is_distinct[facts.row])
    sums = sums.groupby(["cell", "fact"], as_index=False).sum()
    yield pa.RecordBatch.from_pandas(sums.assign(domain=plan.domain, sample=None), _SUMS)

    sample = pa.concat_tables(each.sample for each in parts)
    for start in range(0, max(len(sample), 1), _REVIEWS_IN_A_STREAM):
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), sample.schema) as stream:
            stream.write_table(sample[start : start + _REVIEWS_IN_A_STREAM])
        row = {"domain": plan.domain, "sample": sink.getvalue().to_pybytes()}
        yield pa.RecordBatch.from_pylist([row], _SUMS)


def is_copy(reviews: pd.DataFrame, across: str) -> NDArray[np.bool_]:
    """Whether an earlier review in its group and period has its `key`, stock answers aside."""
    reviews = reviews.sort_values(["reading", "position"])
    places = reviews.groupby("key")[across].transform("nunique")
    is_stock = places >= (_STOCK_PERIODS if across == "period" else 2)
    return (reviews.duplicated(["key", "group", "period"]) & ~is_stock).sort_index().to_numpy()
