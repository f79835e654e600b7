"""One domain's sums and sample, from the rows in which the executors hand them over."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.insights.plan import Plan
from sdams_spark.insights.sample import unpack
from sdams_spark.insights.scan import TALLIES, Kind
from sdams_spark.learn.share_estimate import SHARE_SUMS
from sdams_spark.stats.counts import Counts, Tallies


@dataclass(frozen=True)
class Gathered:
    counts: Counts
    outcomes: NDArray
    """(cells, 2): the rated reviews, and the sum of their outcomes."""
    unlabeled: int
    mentioned: NDArray
    """(groups, themes): the reviews that speak of each, on a side or on neither."""
    complaints: NDArray
    """(groups, 2): the clauses that complain of something with no theme, and with one."""
    details: pd.DataFrame
    """group, theme, side, name, reviews."""
    languages: dict[str, int]
    """The commonest first. Those that no model reads are under an empty code."""
    sample: pa.Table

    @classmethod
    def of(cls, sums: pa.Table, plan: Plan) -> "Gathered":
        def rows(kind: Kind) -> pa.Table:
            return sums.filter(pc.field("kind") == int(kind))

        def cell_keys(table: pa.Table) -> NDArray:
            return table["group"].to_numpy().astype(int) * width + table["period"].to_numpy() + 1

        def spread(kind: Kind, shape: tuple[int, int], dtype: str = "i4") -> NDArray:
            own, dense = rows(kind), np.zeros(shape, dtype)
            is_by_cell = kind < Kind.MENTIONED
            places = (
                np.searchsorted(cells, cell_keys(own)) if is_by_cell else own["group"].to_numpy()
            )
            dense[places, own["number"].to_numpy()] = own["value"].to_numpy()
            return dense

        def tallies(sums: NDArray, said: Kind) -> Tallies:
            sides = spread(said, (len(cells), 2 * themes)).reshape(len(cells), themes, 2)
            reviews, judged, positive = sums[:, :3].astype(int).T
            return Tallies(reviews, judged, positive, sides)

        width, groups, themes = len(plan.periods) + 1, len(plan.groups), len(plan.themes)
        cells = np.unique(cell_keys(rows(Kind.TALLY)))
        every, distinct = (
            spread(kind, (len(cells), len(TALLIES)), "f8")
            for kind in (Kind.TALLY, Kind.DISTINCT_TALLY)
        )
        counts = Counts(
            plan.groups,
            plan.periods,
            plan.themes,
            cells // width,
            cells % width - 1,
            tallies(every, Kind.SAID),
            tallies(distinct, Kind.DISTINCT_SAID),
            spread(Kind.SHARE, (len(cells), len(SHARE_SUMS)), "f8"),
        )
        details, languages = _named(rows(Kind.DETAIL)), _named(rows(Kind.LANGUAGE))
        number = details.pop("number")
        return cls(
            counts,
            every[:, [TALLIES.index("rated"), TALLIES.index("outcome")]],
            int(every[:, TALLIES.index("unlabeled")].sum()),
            spread(Kind.MENTIONED, (groups, themes)),
            spread(Kind.COMPLAINTS, (groups, 2)),
            details.assign(theme=number // 2, side=number % 2),
            dict(zip(languages["name"], languages["reviews"], strict=True)),
            unpack(rows(Kind.SAMPLE)["name"].to_pylist()),
        )


def _named(sums: pa.Table) -> pd.DataFrame:
    columns = {"name": sums["name"].cast(pa.string()), "reviews": sums["value"].cast(pa.int64())}
    table = pa.table({"group": sums["group"], "number": sums["number"]} | columns)
    return table.sort_by([("reviews", "descending"), ("name", "ascending")]).to_pandas()
