"""Writes the findings into the page as JSON. Its scripts add them up and word them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from sdams_spark.insights.findings import Context, Findings
from sdams_spark.insights.page.notes import doubt_about, notes_about
from sdams_spark.insights.page.quotes import quotes
from sdams_spark.insights.ratings import POSITIVE_SHARE
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.stats.changes import Change
from sdams_spark.stats.counts import sum_by
from sdams_spark.stats.groups import MIN_RANKED
from sdams_spark.stats.shares import SEPARATION
from sdams_spark.tables.spreadsheets import FORMULA, INNER_FORMULA
from sdams_spark.themes.accuracy import Accuracy
from sdams_spark.themes.model import OTHER

Json = dict[str, Any]
_FIGURE_BYTES, _REVIEW_BYTES = 6_000_000, 7_000_000
"""The page's room for each, which its domains share."""
_TALLIES = ["reviews", "distinct", "judged", "positive", "rated", "rated_positive", "outcome"]
_QUOTED = re.compile("(?<=“).*?(?=”)")


def render_page(findings: Sequence[Findings], context: Context) -> str:
    by_size = sorted(findings, key=lambda each: -each.total("reviews"))
    content = {
        "by": context.settings.insights.by,
        "minRanked": MIN_RANKED,
        "separation": SEPARATION,
        "formulas": [FORMULA, INNER_FORMULA],
        "tallies": _TALLIES,
        "hasText": context.settings.insights.quotes,
        "ratingColumns": context.ratings.columns,
        "commands": ["sdams run"] * (not context.is_stored) + ["sdams themes"],
        "domains": [_domain(each, 1 / len(findings)) for each in by_size],
    }
    loader = PackageLoader("sdams_spark.insights.page")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "allow_nan": False,
        "separators": (",", ":"),
        "default": np.generic.item,
    }
    return environment.get_template("page.html").render(content=content)


def _domain(findings: Findings, room: float) -> Json:
    plan, measure, error = findings.plan, findings.measure, findings.model_error
    views = _views(findings, _FIGURE_BYTES * room)
    return {
        "name": plan.domain,
        "doubt": doubt_about(findings),
        "error": {"falsePositives": error.false_positives, "margin": error.margin},
        "measure": measure._asdict() | {"isShare": measure == POSITIVE_SHARE},
        "themes": list(_themes(findings)),
        "coded": _coded(findings),
        "groups": plan.groups,
        "period": plan.period,
        "periods": list(map(str, plan.periods)),
        "strayDays": len(plan.stray_days),
        "views": views,
        "changes": list(map(_change, findings.changes)),
        "campaigns": [
            {"reviews": each.reviews, "isExact": each.is_exact, "group": each.group}
            for each in findings.campaigns
        ],
        "alerts": list(_alerts(findings)),
        "notes": list(notes_about(findings, sum(each["isViewed"] for each in views[1:]))),
    } | quotes(findings, _REVIEW_BYTES * room)


def _themes(findings: Findings) -> Iterator[Json]:
    """One for each of the plan's subjects. `bareName` is for a copy of the page without quotes."""
    plan, costs = findings.plan, findings.costs
    kinds: list[Json] = [
        _known({"cost": costs.value[at], "error": costs.error[at]})
        | {"isHidden": at not in findings.themes, "kind": theme.kind}
        | {"isOther": theme.name == OTHER, "accuracy": _accuracy(findings.accuracies[at])}
        for at, theme in enumerate(findings.described)
    ]
    kinds += [{"isLeftOver": True}, *({"isInOther": True} for _ in plan.others)]
    kinds += [{"parts": parts} for parts in plan.headings.values()]
    for kind, name, bare in zip(kinds, findings.shown_names, findings.names(False), strict=True):
        yield kind | {"name": name, "bareName": bare}


def _coded(findings: Findings) -> Json | None:
    if not (coded := findings.context.coded.get(findings.plan.domain)):
        return None
    positive, labeled = findings.total("labeled_positive"), findings.total("labeled")
    accuracy = _accuracy(coded.positive(positive / max(labeled, 1)))
    return {
        "rows": coded.rows,
        "coder": coded.coder,
        "whyNoEstimate": coded.why_no_estimate,
        "positive": {"count": positive, "of": labeled, "accuracy": accuracy},
    }


def _accuracy(accuracy: Accuracy | None) -> Json | None:
    return _known(accuracy._asdict()) if accuracy else None


def _known(values: Json) -> Json:
    return {name: value for name, value in values.items() if not pd.isna(value)}


def _views(findings: Findings, room: float) -> list[Json]:
    """The page's view of all reviews, and then one for each group, in order of rank.

    Those with a change, and then the largest, can be opened while the `room` in bytes lasts.
    """
    standings, views = findings.standings, {0: _view(findings, None, is_viewed=True)}
    changed = {each.group for each in findings.changes}
    groups = np.unique(findings.counts.group).tolist() if standings else []
    for group in sorted(groups, key=lambda each: each not in changed):
        view = _view(findings, group, is_viewed=room > 0)
        room -= len(str(view).replace(" ", ""))
        views[standings[group].place or len(standings) + group + 1] = view | vars(standings[group])
    return [views[key] for key in sorted(views)]


def _view(findings: Findings, group: int | None, is_viewed: bool) -> Json:
    """`counts` has a row for each period, then one for the undated: `_TALLIES`, then `said`.

    A group that cannot be opened has one row for the whole time.
    """
    counts, cells = findings.counts, findings.counts.cells(group)
    periods = len(counts.periods) + 1 if is_viewed else 1
    said = findings.said[cells].reshape(len(cells), -1)
    values = np.c_[findings.tallies[_TALLIES].iloc[cells], said]
    sums = sum_by(counts.period[cells] % periods, values, periods).round(3)
    rows = [[x if x % 1 else int(x) for x in np.trim_zeros(row, "b").tolist()] for row in sums]
    name = EVERYONE if group is None else counts.groups[group]
    return {"name": name, "group": group, "isViewed": is_viewed, "counts": rows}


def _change(change: Change) -> Json:
    return {
        "group": change.group,
        "theme": change.theme,
        "side": change.side,
        "shape": change.shape,
        "before": [change.before.start, change.before.stop],
        "after": [change.after.start, change.after.stop],
        "isWorse": change.is_for_the_worse,
        "isMix": change.is_mix,
        "related": [{"theme": each.theme, "side": each.side} for each in change.related],
    }


def _alerts(findings: Findings) -> Iterator[Json]:
    for alert in (each for each in findings.context.alerts if each.domain == findings.plan.domain):
        bare = _QUOTED.sub(lambda quoted: findings.shown_as(quoted[0], False), alert.sentence)
        shown = {"sentence": alert.sentence, "quotes": alert.quotes} if findings.has_quotes else {}
        yield {"group": alert.group, "sentence": bare, "bareSentence": bare, "quotes": []} | shown
