"""Renders the insights page. The template escapes every value."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from sdams_spark.insights.examples import Examples
from sdams_spark.insights.stats.groups import MIN_RANKED
from sdams_spark.insights.views import Subject, View
from sdams_spark.report.rendering import render
from sdams_spark.settings.insights import InsightsSettings, Period

_CHARTED_TOPICS, _CHARTED_GROUPS = 12, 24
_MIN_CHARTED_REVIEWS = 3
_SHORTEST_BAR = 0.03


def render_insights(
    views: Sequence[View],
    examples: Mapping[Subject, Examples],
    notes: Mapping[str, list[str]],
    settings: InsightsSettings,
    run: str,
) -> str:
    """`notes` has what to tell about each domain, and `settings.period` is the one in use."""
    return render(
        "insights/page.html",
        views=views,
        examples_of=lambda subject: examples.get(subject, Examples()),
        notes=notes,
        settings=settings,
        run=run,
        min_ranked=MIN_RANKED,
        period_name=partial(period_name, period=settings.period),
        charts={"topics": _topic_chart, "groups": _group_chart, "trend": _trend_chart},
        plotly=get_plotlyjs(),
    )


def period_name(first: date, period: Period | None) -> str:
    day = f"{first.day} {first:%B} {first.year}"
    return {
        "week": f"the week of {day}",
        "month": f"{first:%B} {first.year}",
        "quarter": f"Q{(first.month + 2) // 3} {first.year}",
        "year": str(first.year),
    }.get(period or "day", day)


def _topic_chart(view: View) -> dict[str, Any]:
    sizes = view.topics.sum(axis=1)
    visible = view.topics[sizes >= _SHORTEST_BAR * sizes.max()]
    return _columns(visible.head(_CHARTED_TOPICS), "positive", "negative")


def _group_chart(view: View) -> dict[str, Any]:
    """The best and the worst, if there are too many to draw."""
    ranked = view.groups.dropna(subset="place")
    if len(ranked) > _CHARTED_GROUPS:
        ranked = pd.concat([ranked.head(_CHARTED_GROUPS // 2), ranked.tail(_CHARTED_GROUPS // 2)])
    columns = _columns(ranked, "positive_share", "low", "high", "reviews", "verdict")
    return columns | {"overall": view.overall["positive_share"]}


def _trend_chart(view: View) -> dict[str, Any]:
    periods = view.periods.dropna()
    # One or two reviews would swing the line from edge to edge.
    is_full = periods["reviews"] >= min(_MIN_CHARTED_REVIEWS, np.median([0, *periods["reviews"]]))
    columns = _columns(periods[is_full], "positive_share", "low", "high", "reviews")
    own = (each.change for each in view.changes if each.change and each.group == view.group)
    return columns | {"changes": [change.first.isoformat() for change in own]}


def _columns(table: pd.DataFrame, *names: str) -> dict[str, Any]:
    return {"names": list(map(str, table.index))} | table[list(names)].round(3).to_dict("list")
