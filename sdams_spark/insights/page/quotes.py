"""Chooses the reviews that the page holds, from those that reached the driver."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.sample import LEFT_OVER, flat_marks
from sdams_spark.insights.stats.counts import COMPLAINT, PRAISE, UNDATED

_REVIEW_BYTES, _MARK_BYTES = 150, 18
"""What a review and each of its marks take in the page, besides the text."""
_FOR_A_CHANGE, _FOR_A_THEME, _FOR_A_DETAIL, _FOR_A_GROUP, _FOR_A_GROUPS_THEME = 20, 40, 4, 10, 1
_FOR_STRATA = 0.7


def choose_reviews(findings: Findings, room: int) -> NDArray:
    """The sample's rows that fit in so many bytes, in the order of their draws.

    Every change, theme, specific and group first gets its few lowest draws, and then the lowest
    draws of all fill what is left. So what a review says never decides among those of one kind.
    """
    sample, marks = findings.gathered.sample, flat_marks(findings.gathered.sample)
    reviews = sample.select(["group", "period", "draw"]).to_pandas()
    marks = marks.join(reviews, on="row").assign(
        side=np.sign(-marks["side"]).map({-1: PRAISE, 1: COMPLAINT})
    )
    sizes = pc.binary_length(sample["text"]).to_numpy() + _REVIEW_BYTES
    sizes = sizes + _MARK_BYTES * np.bincount(marks["row"], minlength=len(sample))
    reviews["row"], urgency = reviews.index, np.full(len(sample), np.inf)

    def favour(rows: pd.DataFrame, keys: list[str], wanted: float) -> None:
        rows = rows.dropna(subset=keys).drop_duplicates(["row", *keys])
        ranks = rows.groupby(keys).cumcount() if keys else np.arange(len(rows))
        np.minimum.at(urgency, rows["row"], (ranks + 1) / (wanted + 0.5))

    favour(marks, ["theme", "side"], _FOR_A_THEME)
    favour(marks, ["theme", "side", "detail"], _FOR_A_DETAIL)
    favour(reviews, ["group"], _FOR_A_GROUP)
    favour(marks[marks["side"] == COMPLAINT], ["group", "theme"], _FOR_A_GROUPS_THEME)
    for change in findings.changes:
        own = reviews
        if change.theme is not None:
            own = marks[(marks["theme"] == change.theme) & (marks["side"] == change.side)]
        own = own[own["period"].isin(change.shift.during)]
        favour(
            own if change.group is None else own[own["group"] == change.group], [], _FOR_A_CHANGE
        )

    order = np.argsort(urgency, kind="stable")
    is_first = np.zeros(len(sample), bool)
    is_first[order] = (urgency[order] < 1) & (sizes[order].cumsum() <= _FOR_STRATA * room)
    order = np.argsort(~is_first, kind="stable")
    return np.sort(order[sizes[order].cumsum() <= room])


def as_content(
    review: Mapping[str, Any],
    findings: Findings,
    themes: Mapping[int, int],
    details: Mapping[tuple[int, int, str], int],
    origin: Callable[[Mapping[str, Any]], dict[str, int | None]],
) -> dict[str, Any]:
    """A mark is its bytes, then the page's numbers for its theme, its side and its specific."""
    marks = []
    for mark in review["marks"]:
        side = PRAISE if mark["side"] > 0 else COMPLAINT if mark["side"] else None
        if mark["theme"] in themes and (mark["theme"] != LEFT_OVER or side == COMPLAINT):
            detail = details.get((mark["theme"], side, mark["detail"]))  # type: ignore[arg-type]
            marks.append([mark["start"], mark["end"], themes[mark["theme"]], side, detail])
    is_rated = not np.isnan(review["is_positive"])
    verdict = review["is_positive"] if is_rated else review["log_odds"]
    content = origin(review) | {
        "text": review["text"],
        "marks": marks,
        "group": review["group"],
        "period": len(findings.counts.periods) if review["period"] == UNDATED else review["period"],
        "day": review["day"] and str(review["day"]),
        "side": None if np.isnan(verdict) else PRAISE if verdict > 0 else COMPLAINT,
        "rating": review["label_value"] if is_rated else None,
        "copies": review["copies"] if review["copies"] > 1 else None,
    }
    return {key: value for key, value in content.items() if value is not None}
