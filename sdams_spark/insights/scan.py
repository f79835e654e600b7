"""The one pass over the text, on the executors: counts that add up, and a sample of the reviews.

All copies of a text reach one task. It keeps a few numbers for each review until it has seen them
all, since only then does it know which are copies.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.insights.plan import Plan
from sdams_spark.insights.ratings import Rating, Ratings
from sdams_spark.insights.sample import LEFT_OVER, pack, sampled_reviews
from sdams_spark.learn.share_estimate import share_terms
from sdams_spark.reading.mentions import Read, read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.stats.counts import COMPLAINT, PRAISE, UNDATED, sum_by
from sdams_spark.text.batching import batches
from sdams_spark.text.clauses import split_clauses
from sdams_spark.text.languages.mix import DEFAULT_LANGUAGE


class Kind(IntEnum):
    """What a row of sums counts. Its `number` tells apart those of one kind."""

    TALLY, DISTINCT_TALLY = 0, 1
    """Numbered as in `TALLIES`."""
    SAID, DISTINCT_SAID = 2, 3
    """Numbered 2 * theme + side."""
    SHARE = 4
    MENTIONED = 5
    """By theme, on any side. From here on, they are not counted by period."""
    DETAIL = 6
    """Numbered as `SAID`, with a `name`."""
    COMPLAINTS = 7
    """Clauses, numbered 1 if they have a theme."""
    LANGUAGE = 8
    SAMPLE = 9
    """Its `name` is a packed table."""


TALLIES = ["reviews", "judged", "positive", "rated", "outcome", "unlabeled"]
_SUMS = pa.schema(
    dict.fromkeys(("domain", "kind", "group", "period", "number"), pa.int32())
    | {"name": pa.binary(), "value": pa.float64()}
)
_FEWEST_IN_A_TASK, _MOST_IN_A_TASK = 5000, 100_000
_LONG_BYTES = 40
"""Many people write the same few words, so a shorter text is nobody's copy."""
_STOCK_PERIODS = 3
"""Nor is a text that comes back in so many periods, such as a survey's ready-made answer."""


def scan(
    reviews: DataFrame,
    size: int,
    plans: Mapping[str, Plan],
    models: RunModels,
    ratings: Ratings,
    seed: int,
) -> pa.Table:
    """The sums of a survey's `size` reviews. A domain is its place among the plans."""

    def run(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts = {name: _Part(name, plan, models, ratings) for name, plan in plans.items()}
        for batch in stream:
            for domain in pc.unique(batch["domain"]).to_pylist():
                for own in batches(batch.filter(pc.equal(batch["domain"], domain))):
                    parts[domain].read(own)
        for number, part in enumerate(parts.values()):
            for kind, sums in part.sums():
                yield _as_batch({"domain": number, "kind": int(kind), **sums})

    partitions = reviews.sparkSession.conf.get("spark.sql.shuffle.partitions") or ""
    most = int(partitions) if partitions.isdigit() else 200
    tasks = max(min(most, size // _FEWEST_IN_A_TASK), size // _MOST_IN_A_TASK + 1)
    key = F.xxhash64("text")
    draw = F.xxhash64("key", "position", F.lit(seed)) / 2.0**64 + 0.5
    spread = reviews.withColumn("key", key).repartition(tasks, "key").withColumn("draw", draw)
    found = spread.mapInArrow(run, from_arrow_schema(_SUMS))
    return found.groupBy(_SUMS.names[:-1]).agg(F.sum("value").alias("value")).toArrow()


def warm_up(spark: SparkSession) -> None:
    """Has a Python worker import this module and load its kernels, which takes it some seconds."""
    spark.range(1, numPartitions=1).mapInArrow(_load_kernels, "id long").collect()


def _load_kernels(stream: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    split_clauses(pa.array(["Good, but slow."]), DEFAULT_LANGUAGE)
    yield from stream


def _as_batch(columns: Mapping) -> pa.RecordBatch:
    """A column that is missing, or has one value, is filled in."""
    columns = {"group": 0, "period": UNDATED, "number": 0, "name": b"", **columns}
    size = len(columns["value"])
    arrays = [
        pa.repeat(pa.scalar(values, field.type), size)
        if np.isscalar(values := columns[field.name])
        else pa.array(values, field.type)
        for field in _SUMS
    ]
    return pa.record_batch(arrays, schema=_SUMS)


class _Part:
    """One task's reviews of one domain."""

    def __init__(self, domain: str, plan: Plan, models: RunModels, ratings: Ratings) -> None:
        self._domain, self._plan, self._models, self._ratings = domain, plan, models, ratings
        self._reviews: list[pd.DataFrame] = []
        self._mentions: list[pd.DataFrame] = []
        self._sample: list[pa.Table] = []

    def read(self, batch: pa.RecordBatch) -> None:
        plan, first = self._plan, sum(map(len, self._reviews))
        read = read_reviews(self._models, self._domain, batch["text"])
        reviews = self._described(batch, read).set_axis(range(first, first + len(batch)))
        themes = pc.index_in(read.mentions["theme"], pa.array(plan.themes, pa.string()))
        themes = themes.fill_null(LEFT_OVER).to_numpy()
        mentions = read.mentions.select(["row", "clause", "side", "detail"])
        mentions = mentions.to_pandas(categories=["detail"]).assign(theme=themes)

        draw, is_rated = batch["draw"].to_numpy(), reviews["outcome"].notna()
        chance = np.where(is_rated, plan.sampled_if_rated, plan.sampled)
        is_sampled = draw < np.maximum(chance, plan.sampled_in_group[reviews["group"]])
        self._sample.append(sampled_reviews(batch, read, reviews, themes, is_sampled))
        self._reviews.append(reviews)
        self._mentions.append(mentions.assign(row=mentions["row"] + first))

    def _described(self, batch: pa.RecordBatch, read: Read) -> pd.DataFrame:
        reviews = batch.select(["reading", "position", "key"]).to_pandas()
        days = batch["day"].cast(pa.int32()).fill_null(-1).to_numpy()
        starts = np.array(self._plan.periods, "datetime64[D]").astype(int)
        values = zip(reviews["reading"], batch["label_value"].to_pylist(), strict=True)
        by_value, unrated = self._ratings.by_value, Rating()
        rated = np.array([by_value[reading].get(value, unrated) for reading, value in values])
        return reviews.assign(
            group=pc.index_in(batch["group"], pa.array(self._plan.groups)).to_numpy(),
            period=np.searchsorted(starts, days, "right") - 1,
            is_blank=np.asarray(pc.equal(pc.utf8_trim_whitespace(read.texts), "")),
            is_long=pc.binary_length(read.texts).to_numpy() >= _LONG_BYTES,
            language=pd.Categorical(read.languages.fill_null("").to_pandas()),
            log_odds=read.log_odds,
            share_odds=read.share_odds,
            is_positive=rated[:, 0],
            outcome=rated[:, 1],
        )

    def sums(self) -> Iterator[tuple[Kind, Mapping]]:
        if not self._reviews:
            return
        reviews = pd.concat(self._reviews).query("not is_blank")
        reviews["copies"] = _copies(reviews, "period" if len(self._plan.periods) > 1 else "group")
        yield from self._review_sums(reviews)
        mentions = pd.concat(self._mentions).join(reviews[["group", "period", "copies"]], on="row")
        yield from _mention_sums(mentions)

        sample = pa.concat_tables(self._sample)
        copies = reviews["copies"].reindex(sample["index"].to_numpy(), fill_value=0).to_numpy()
        sample = sample.drop_columns("index").append_column("copies", [copies]).filter(copies > 0)
        yield Kind.SAMPLE, {"name": (packed := pack(sample)), "value": [1.0] * len(packed)}

    def _review_sums(self, reviews: pd.DataFrame) -> Iterator[tuple[Kind, Mapping]]:
        log_odds, rated = reviews["log_odds"].to_numpy(), reviews["is_positive"].to_numpy()
        verdict = rated if self._plan.goes_by_ratings else log_odds
        tallies = np.c_[
            np.ones(len(reviews)),
            ~np.isnan(verdict),
            verdict > 0,
            ~np.isnan(rated),
            reviews["outcome"].fillna(0),
            np.isnan(log_odds),
        ]
        models = self._models.languages(self._domain)
        doubts = {code: model.record.doubt for code, model in models.items()}
        doubt = reviews["language"].astype(object).map(doubts).to_numpy(float, na_value=0)
        cells = reviews.groupby(["group", "period"])
        places, keys = cells.ngroup().to_numpy(), cells.size().index.to_frame().to_numpy()
        for kind, values in (
            (Kind.TALLY, tallies),
            (Kind.DISTINCT_TALLY, tallies * (reviews[["copies"]].to_numpy() > 0)),
            (Kind.SHARE, share_terms(reviews["share_odds"].to_numpy(), doubt, rated)),
        ):
            cell, number = np.nonzero(sums := sum_by(places, values, len(keys)))
            where = {"group": keys[cell, 0], "period": keys[cell, 1]}
            yield kind, where | {"number": number, "value": sums[cell, number]}
        yield Kind.LANGUAGE, _sizes(reviews.rename(columns={"language": "name"}), "name")


def _copies(reviews: pd.DataFrame, across: str) -> NDArray:
    """For each review, how many rows it stands for: none if it is a copy of an earlier one."""
    reviews = reviews.sort_values(["reading", "position"])
    places = reviews.groupby("key")[across].transform("nunique")
    can_be_copied = reviews["is_long"] & (places < (_STOCK_PERIODS if across == "period" else 2))
    alike = reviews.groupby(["key", "group", "period"])
    stands_for = alike["key"].transform("size") * (alike.cumcount() == 0)
    return stands_for.where(can_be_copied, 1).sort_index().to_numpy()


def _mention_sums(mentions: pd.DataFrame) -> Iterator[tuple[Kind, Mapping]]:
    """A review counts once for a theme and side, however many of its clauses say so."""
    has_theme, side = mentions["theme"] != LEFT_OVER, mentions["side"]
    numbers = 2 * mentions["theme"] + np.where(side > 0, PRAISE, COMPLAINT)
    sided = mentions.assign(number=numbers, name=mentions["detail"])[side != 0]
    said = sided[sided["theme"] != LEFT_OVER].drop_duplicates(["row", "number"])
    yield Kind.SAID, _sizes(said, "group", "period", "number")
    yield Kind.DISTINCT_SAID, _sizes(said[said["copies"] > 0], "group", "period", "number")
    named = mentions.assign(number=mentions["theme"])[has_theme]
    yield Kind.MENTIONED, _sizes(named.drop_duplicates(["row", "number"]), "group", "number")
    details = sided.dropna(subset="name").drop_duplicates(["row", "number", "name"])
    yield Kind.DETAIL, _sizes(details, "group", "number", "name")
    complaints = mentions.assign(number=has_theme.astype(int))[side < 0]
    yield Kind.COMPLAINTS, _sizes(complaints.drop_duplicates(["row", "clause"]), "group", "number")


def _sizes(rows: pd.DataFrame, *keys: str) -> Mapping[str, Sequence]:
    sizes = rows.groupby(list(keys), observed=True).size().reset_index(name="value")
    return {name: sizes[name].to_numpy() for name in sizes}
