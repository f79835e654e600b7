"""Writes the findings into the page as JSON. The script in templates/ draws every view."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.page.notes import doubt_about, notes_about
from sdams_spark.insights.page.quotes import quotes
from sdams_spark.insights.page.setting import Setting
from sdams_spark.insights.page.spans import Spans
from sdams_spark.insights.page.views import Views
from sdams_spark.insights.ratings import POSITIVE_SHARE, Measure
from sdams_spark.stats.groups import MIN_RANKED

_FIGURE_BYTES, _REVIEW_BYTES = 6_000_000, 7_000_000
"""The page's room for each, which its domains share."""


def render_page(findings: Sequence[Findings], setting: Setting) -> str:
    by_size = sorted(findings, key=lambda each: -each.counts.rows.reviews.sum())
    content = {
        "by": setting.options.by,
        "minRanked": MIN_RANKED,
        "hasText": setting.options.quotes,
        "commands": ["sdams run"] * (not setting.is_stored) + ["sdams themes"],
        "domains": [_domain(each, setting, 1 / len(findings)) for each in by_size],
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


def _domain(findings: Findings, setting: Setting, room: float) -> dict[str, Any]:
    counts, spans = findings.counts, Spans(findings.counts.periods, setting.period)
    views = Views(findings, spans)
    drawn = views.all(_FIGURE_BYTES * room)
    viewed = sum(each["isViewed"] for each in drawn[1:])
    return {
        "name": findings.domain,
        "reviews": counts.rows.reviews.sum(),
        "doubt": doubt_about(findings, setting),
        "isRated": bool(findings.gathered.outcomes.any()),
        "measure": _measure(findings.measure),
        "themes": list(_themes(findings)),
        "details": [{"theme": views.themes[t], "side": s, "name": n} for t, s, n in views.details],
        "groups": counts.groups,
        "periods": len(counts.periods),
        "spans": spans.all,
        "levels": spans.levels,
        "latest": spans.latest,
        "changed": spans.changed,
        "views": drawn,
        "alerts": list(_alerts(findings.domain, setting)),
        "notes": list(notes_about(findings, setting, viewed)),
    } | quotes(findings, setting, views, _REVIEW_BYTES * room)


def _measure(measure: Measure) -> dict[str, Any]:
    is_fine = measure != POSITIVE_SHARE and measure.width <= 10
    return {
        "name": measure.name,
        "lowest": measure.lowest,
        "width": measure.width,
        "scale": f"from {measure.lowest:g} to {measure.highest:g}",
        "digits": 3 if is_fine else 1,
        "levelDigits": 2 if is_fine else 0,
    }


def _themes(findings: Findings) -> Iterator[dict[str, Any]]:
    """The page tells a share's costs in points."""
    costs = np.array(findings.costs) * (100 if findings.measure == POSITIVE_SHARE else 1)
    for theme in findings.themes:
        cost, error = (None if np.isnan(each) else each for each in costs[:, theme])
        yield {"name": findings.counts.themes[theme], "cost": cost, "error": error}


def _alerts(domain: str, setting: Setting) -> Iterator[dict[str, Any]]:
    for alert in (each for each in setting.alerts if each.domain == domain):
        quoted = list(alert.quotes) if setting.options.quotes else []
        yield {"group": alert.group, "sentence": alert.sentence, "quotes": quoted}
