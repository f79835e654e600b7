"""Reads on the executors the reviews that some periods need, and hands the driver their signs."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.alerts.signs import MAX_CHARS, SIGNS, read_signs
from sdams_spark.serving.run_models import RunModels

_STOCK_BYTES, _DRAWS = 40, 2**40
_ROW = pa.schema(
    {
        "domain": pa.string(),
        "day": pa.date32(),
        "group": pa.string(),
        "text": pa.string(),
        "copies": pa.int64(),
        "draw": pa.float64(),
    }
)
_READ = pa.unify_schemas([_ROW, SIGNS])


def collect_signs(reviews: DataFrame, models: RunModels, days: pa.Table, seed: int) -> pa.Table:
    """A sample as a `Judge` takes it, with `domain`. `days` has domain, day, share and is_judged.

    A text's draw is its hash, so every run and every replay takes the same sample. The copies of a
    short text are counted before that, since to draw "Good" or not would sway the whole day.
    """
    wanted = F.broadcast(reviews.sparkSession.createDataFrame(days))
    draw = (F.pmod(F.xxhash64("text", "day", "group", F.lit(seed)), _DRAWS) + 0.5) / _DRAWS
    is_short = F.octet_length("text") <= _STOCK_BYTES
    drawn = reviews.join(wanted, ["domain", "day"]).withColumn("draw", draw)
    drawn = drawn.where(is_short | (F.col("draw") < F.col("share")))
    drawn = drawn.withColumn("text", F.substring("text", 1, MAX_CHARS))
    distinct = drawn.groupBy("domain", "day", "group", "text", "draw", "share", "is_judged").count()
    rows = distinct.withColumn("copies", F.when(is_short, F.col("count")).otherwise(1))
    rows = rows.where(F.col("draw") < F.col("copies") * F.col("share"))
    read = rows.select(*_ROW.names, "is_judged").mapInArrow(
        partial(_read, models), from_arrow_schema(_READ)
    )
    return read.toArrow().sort_by("draw")


def _read(models: RunModels, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for domain in pc.unique(batch["domain"]):
            own = batch.filter(pc.equal(batch["domain"], domain))
            signs = read_signs(models, domain.as_py(), own["text"])
            columns = {name: own[name] for name in _ROW.names}
            columns["text"] = pc.if_else(own["is_judged"], own["text"], None)
            yield from pa.table([*columns.values(), *signs.columns], schema=_READ).to_batches()
