"""What the gates look at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.model.linear import Vector
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.spark.sampling import ranked
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.store import Store

SAMPLE_REVIEWS = 500
_SAMPLE_CHARS = 1000


@dataclass(frozen=True)
class Arrivals:
    """A sample of one domain's rows in the job's own input."""

    texts: pa.Array
    labels: Vector
    """1, -1, or 0 for neither."""


@dataclass(frozen=True)
class ProposedRun:
    """An unpublished run, beside the live one that it would replace."""

    manifest: Manifest
    base: Manifest | None
    live: RunModels | None
    settings: Settings
    store: Store
    rows: DataFrame | None
    """The job's input, if it has one. A bad append would be lost in the whole corpus's totals."""

    @cached_property
    def arrivals(self) -> dict[str, Arrivals]:
        if self.rows is None:
            return {}
        side = F.coalesce(2 * F.col("label") - 1, F.lit(0))
        text = F.substring("text", 1, _SAMPLE_CHARS)
        rows = self.rows.where(F.col("reason").isNull()).select(
            "domain", "key", text.alias("text"), side.alias("side")
        )
        at_random = [F.asc("key")]  # Keys are hashes.
        chosen = ranked(rows, ["domain", "side"], at_random, SAMPLE_REVIEWS)
        table, found = chosen.toArrow().sort_by("key"), {}
        for name in sorted(pc.unique(table["domain"]).to_pylist()):
            own = table.filter(pc.field("domain") == name)
            found[name] = Arrivals(own["text"].combine_chunks(), np.array(own["side"], float))
        return found

    @cached_property
    def earlier_words(self) -> dict[str, pa.Table]:
        """Each domain's `term` and `count`, as they were before this job."""
        assert self.base
        return {domain.name: domain.words for domain in aggregates(self.store, self.base.corpus)}
