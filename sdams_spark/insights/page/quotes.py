"""Chooses the reviews that the page holds, from those that reached the driver."""

from collections.abc import Mapping
from math import isnan, log1p
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.plan import Plan
from sdams_spark.privacy.masking import mask_with_ranges
from sdams_spark.stats.counts import COMPLAINT, MENTION, PRAISE

_REVIEW_BYTES, _MARK_BYTES = 150, 20
"""What a review and each of its marks take in the page, besides the text."""
_FOR_A_CHANGE, _FOR_A_THEME, _FOR_A_CAMPAIGN, _FOR_A_GROUP, _FOR_A_GROUPS_THEME = 20, 40, 10, 10, 1
_FOR_STRATA = 0.6
_STEM_CHARS, _BY_LENGTH = 5, 0.35


def quotes(findings: Findings, room: float) -> dict[str, Any]:
    """A domain's `sample`, its `files`, and how many at its start are a simple random sample."""
    context, plan = findings.context, findings.plan
    rows = _chosen(findings, room) if findings.has_quotes else np.zeros(0, int)
    campaigns = {row: at for at, each in enumerate(findings.campaigns) for row in each.rows}
    sample, files = [], dict[tuple[int, str], int]()
    for row, review in zip(rows, findings.sample.take(rows).to_pylist(), strict=True):
        file = review["reading"], review["file"]
        content = _content(review, plan, context.settings.show_personal_data) | {
            "file": files.setdefault(file, len(files)),
            "row": context.survey.row_number(*file, review["position"]),
            "campaign": campaigns.get(row),
        }
        sample.append({key: value for key, value in content.items() if value is not None})
    is_random = findings.sample["draw"].to_numpy()[rows] < plan.sampled
    return {
        "sample": sample,
        "files": [name.rpartition("/")[2] for _, name in files],
        "random": np.sum(is_random & (rows == np.arange(len(rows)))),
    }


def clarity(clause: str, theme: str, own_log_odds: float, review_bytes: int) -> float:
    """Higher if a clause is plain by itself, names its theme, and is not lost in a long story."""
    words = [word[:_STEM_CHARS] for word in theme.casefold().split() if len(word) > 3]
    names_it = any(word in clause.casefold() for word in words or theme.casefold().split())
    return log1p(abs(own_log_odds)) + names_it - _BY_LENGTH * log1p(review_bytes)


def _chosen(findings: Findings, room: float) -> NDArray:
    """The sample's rows that fit in so many bytes, in the order of their draws.

    Every change, theme, campaign and group first gets its few lowest draws, and then the lowest
    draws of all fill what is left. So what a review says never decides among those of one kind.
    """
    sample = findings.sample
    reviews = sample.select(["group", "period"]).to_pandas()
    marks = findings.marks.join(reviews, on="row")
    sizes = pc.binary_length(sample["text"]).to_numpy() + _REVIEW_BYTES
    sizes = sizes + _MARK_BYTES * np.bincount(marks["row"], minlength=len(sample))
    reviews["row"], urgency = reviews.index, np.full(len(sample), np.inf)

    def favour(rows: pd.DataFrame, keys: list[str], wanted: float) -> None:
        rows = rows.drop_duplicates(["row", *keys])
        ranks = rows.groupby(keys).cumcount() if keys else np.arange(len(rows))
        np.minimum.at(urgency, rows["row"], (ranks + 1) / (wanted + 0.5))

    favour(marks[marks["side"] != MENTION], ["theme", "side"], _FOR_A_THEME)
    favour(reviews, ["group"], _FOR_A_GROUP)
    favour(marks[marks["side"] == COMPLAINT], ["group", "theme"], _FOR_A_GROUPS_THEME)
    for campaign in findings.campaigns:
        favour(reviews.iloc[campaign.rows], [], _FOR_A_CAMPAIGN)
    for change in findings.changes:
        own = reviews
        if change.theme is not None:
            own = marks[(marks["theme"] == change.theme) & (marks["side"] == change.side)]
        if change.group is not None:
            own = own[own["group"] == change.group]
        favour(own[own["period"].isin(change.after)], [], _FOR_A_CHANGE)

    order = np.argsort(urgency, kind="stable")
    is_first = np.zeros(len(sample), bool)
    is_first[order] = (urgency[order] < 1) & (sizes[order].cumsum() <= _FOR_STRATA * room)
    order = np.argsort(~is_first, kind="stable")
    return np.sort(order[sizes[order].cumsum() <= room])


def _content(review: Mapping[str, Any], plan: Plan, is_unmasked: bool) -> dict[str, Any]:
    """A mark is its first and last byte, its theme, its side, and its clarity."""
    text, ranges = review["text"], [(mark["start"], mark["end"]) for mark in review["marks"]]
    if not is_unmasked:
        text, ranges = mask_with_ranges(text, ranges, review["language"])
    marks, data, names = [], text.encode(), [*plan.themes, "", *plan.others]
    for mark, (start, end) in zip(review["marks"], ranges, strict=True):
        side = PRAISE if mark["side"] > 0 else COMPLAINT if mark["side"] else MENTION
        clear = clarity(data[start:end].decode(), names[mark["theme"]], mark["own"], len(data))
        marks.append([start, end, mark["theme"], side, round(10 * clear)])
    verdict = review["verdict"]
    return {
        "text": text,
        # A reader's mark names its review by this hash, from which a masked number could be found.
        "id": review["id"] if text == review["text"] else None,
        "marks": marks,
        "group": review["group"],
        "period": review["period"] % (len(plan.periods) + 1),
        "day": review["day"] and str(review["day"]),
        "side": None if isnan(verdict) else PRAISE if verdict else COMPLAINT,
        "rating": None if isnan(review["rating"]) else review["label_value"],
    }
