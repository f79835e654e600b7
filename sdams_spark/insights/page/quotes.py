"""Chooses the reviews that the page holds, from those that reached the driver."""

from collections.abc import Mapping
from math import log1p
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.page.setting import Setting
from sdams_spark.insights.page.views import Views
from sdams_spark.insights.sample import LEFT_OVER, flat_marks
from sdams_spark.model.themes import OR
from sdams_spark.stats.counts import COMPLAINT, PRAISE, UNDATED

_REVIEW_BYTES, _MARK_BYTES = 150, 22
"""What a review and each of its marks take in the page, besides the text."""
_FOR_A_CHANGE, _FOR_A_THEME, _FOR_A_DETAIL, _FOR_A_GROUP, _FOR_A_GROUPS_THEME = 20, 40, 4, 10, 1
_FOR_STRATA = 0.7
_STEM_CHARS, _BY_LENGTH = 5, 0.35


def quotes(findings: Findings, setting: Setting, views: Views, room: float) -> dict[str, Any]:
    """A domain's `sample`, the `files` that it is from, and whether it leaves any review out."""
    rows = _chosen(findings, room) if setting.options.quotes else np.zeros(0, int)
    sample, files = [], dict[tuple[int, str], int]()
    for review in findings.gathered.sample.take(rows).to_pylist():
        file = review["reading"], review["file"]
        row = setting.survey.row_number(*file, review["position"])
        content = _content(review, findings, views) | {
            "file": files.setdefault(file, len(files)),
            "row": row,
        }
        sample.append({key: value for key, value in content.items() if value is not None})
    return {
        "sample": sample,
        "files": [name.rpartition("/")[2] for _, name in files],
        "isSample": len(sample) < findings.counts.distinct.reviews.sum(),
    }


def clarity(clause: str, theme: str, own_log_odds: float, review_bytes: int) -> float:
    """Higher if a clause is plain by itself, names its theme, and is not lost in a long story."""
    words = theme.casefold().replace(OR, " ").split()
    names_it = any(word[:_STEM_CHARS] in clause.casefold() for word in words)
    return log1p(abs(own_log_odds)) + names_it - _BY_LENGTH * log1p(review_bytes)


def _chosen(findings: Findings, room: float) -> NDArray:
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


def _content(review: Mapping[str, Any], findings: Findings, views: Views) -> dict[str, Any]:
    """A mark is its bytes; the page's numbers for its theme, side and specific; and its clarity."""
    marks, themes, text = [], views.themes, review["text"].encode()
    for mark in review["marks"]:
        side = PRAISE if mark["side"] > 0 else COMPLAINT if mark["side"] else None
        if mark["theme"] in themes and (mark["theme"] != LEFT_OVER or side == COMPLAINT):
            detail = views.details.get((mark["theme"], side, mark["detail"]))
            name = "" if mark["theme"] == LEFT_OVER else findings.counts.themes[mark["theme"]]
            span = [mark["start"], mark["end"]]
            clear = clarity(text[slice(*span)].decode(), name, mark["own"], len(text))
            marks.append([*span, themes[mark["theme"]], side, detail, round(10 * clear)])
    is_rated = not np.isnan(review["is_positive"])
    verdict = review["is_positive"] if is_rated else review["log_odds"]
    return {
        "text": review["text"],
        "marks": marks,
        "group": review["group"],
        "period": len(findings.counts.periods) if review["period"] == UNDATED else review["period"],
        "day": review["day"] and str(review["day"]),
        "side": None if np.isnan(verdict) else PRAISE if verdict > 0 else COMPLAINT,
        "rating": review["label_value"] if is_rated else None,
        "copies": review["copies"] if review["copies"] > 1 else None,
    }
