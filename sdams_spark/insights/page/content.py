"""Writes the findings into the page as JSON. The script in templates/ draws every view."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.page.notes import doubt_about, notes_about
from sdams_spark.insights.page.quotes import as_content, choose_reviews
from sdams_spark.insights.page.setting import Setting
from sdams_spark.insights.page.spans import Spans
from sdams_spark.insights.page.stories import stories_by_group
from sdams_spark.insights.ratings import NET_PROMOTER, POSITIVE_SHARE
from sdams_spark.insights.sample import LEFT_OVER
from sdams_spark.insights.stats.counts import sum_by
from sdams_spark.insights.stats.groups import MIN_RANKED
from sdams_spark.reviews.groups import EVERYONE

_FIGURE_BYTES, _REVIEW_BYTES = 6_000_000, 7_000_000
"""The page's room for each, which its domains share."""
_WHOLE = 10_000
"""Shares are written as integers."""


def render_page(findings: Sequence[Findings], setting: Setting) -> str:
    by_size = sorted(findings, key=lambda each: -each.counts.rows.reviews.sum())
    content = {
        "by": setting.options.by,
        "minRanked": MIN_RANKED,
        "hasText": setting.options.quotes,
        "commands": ["sdams run"] * (not setting.is_stored) + ["sdams themes"],
        "domains": [_Domain(each, setting, 1 / len(findings)).content() for each in by_size],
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


class _Domain:
    def __init__(self, findings: Findings, setting: Setting, room: float) -> None:
        self.findings, self.setting, self.room = findings, setting, room
        self.counts, self.gathered = findings.counts, findings.gathered
        self.spans = Spans(self.counts.periods, setting.period)
        self.stories = stories_by_group(findings, self.spans)
        self.themes = {theme: at for at, theme in enumerate(findings.themes.tolist())}
        self.themes[LEFT_OVER] = LEFT_OVER
        self.details = self.gathered.details[self.gathered.details["theme"].isin(self.themes)]
        kinds = self.details.groupby(["theme", "side", "name"])
        self.details = self.details.assign(number=kinds.ngroup())
        self.detail_numbers = {key: at for at, key in enumerate(kinds.size().index)}

    def content(self) -> dict[str, Any]:
        findings, counts, spans = self.findings, self.counts, self.spans
        views = [self._view(None), *self._group_views()]
        viewed = sum(each["isViewed"] for each in views[1:])
        unit = 100 if findings.measure == POSITIVE_SHARE else 1
        costs = [np.where(np.isnan(each), None, each * unit) for each in findings.costs]
        return {
            "name": findings.domain,
            "reviews": counts.rows.reviews.sum(),
            "doubt": doubt_about(findings, self.setting),
            "isRated": bool(self.gathered.outcomes.any()),
            "measure": self._measure(),
            "themes": [
                {"name": counts.themes[theme], "cost": costs[0][theme], "error": costs[1][theme]}
                for theme in findings.themes
            ],
            "details": [
                {"theme": self.themes[theme], "side": side, "name": name}
                for theme, side, name in self.detail_numbers
            ],
            "groups": counts.groups,
            "periods": len(counts.periods),
            "spans": spans.all,
            "levels": spans.levels,
            "latest": spans.latest,
            "changed": spans.changed,
            "views": views,
            "alerts": list(self._alerts()),
            "notes": list(notes_about(findings, self.setting, viewed)),
        } | self._reviews()

    def _measure(self) -> dict[str, Any]:
        measure = self.findings.measure
        is_rating = measure not in (POSITIVE_SHARE, NET_PROMOTER) and measure.width <= 10
        return {
            "name": measure.name,
            "lowest": measure.lowest,
            "width": measure.width,
            "scale": f"from {measure.lowest:g} to {measure.highest:g}",
            "digits": 3 if is_rating else 1,
            "levelDigits": 2 if is_rating else 0,
        }

    def _group_views(self) -> list[dict[str, Any]]:
        """By place. While there is room, those with a change and then the largest can be opened."""
        standings, sizes = self.findings.standings, self.counts.by_group(self.counts.rows.reviews)
        changed = {each.group for each in self.findings.changes}
        views, room = {}, _FIGURE_BYTES * self.room
        for group in (
            sorted(np.flatnonzero(sizes).tolist(), key=lambda at: at not in changed)
            if standings
            else ()
        ):
            view = self._view(group) if room > 0 else self._totals(group)
            room -= len(str(view).replace(" ", ""))
            place, verdict, reasons = (
                standings[group].place,
                standings[group].verdict,
                self._reasons(group),
            )
            views[place or len(standings) + group] = view | {
                "place": place,
                "verdict": verdict,
                "reasons": reasons,
            }
        return [views[key] for key in sorted(views)]

    def _view(self, group: int | None) -> dict[str, Any]:
        counts, cells = self.counts, self.counts.cells(group)
        rows = np.c_[
            counts.rows.reviews[cells],
            counts.rows.said[cells][:, self.findings.themes].reshape(len(cells), -1),
        ]
        by_period = self._by_period(rows, cells)
        dated = np.flatnonzero(by_period[:-1, 0])
        details = self.details if group is None else self.details[self.details["group"] == group]
        details = (
            details.groupby("number")["reviews"].sum().sort_values(ascending=False, kind="stable")
        )
        complaints = self.gathered.complaints[slice(None) if group is None else [group]].sum(axis=0)
        return {
            "name": EVERYONE if group is None else counts.groups[group],
            "isViewed": True,
            "dates": self.spans.name(range(dated[0], dated[-1] + 1)) if len(dated) else None,
            "counts": [np.trim_zeros(row, "b").tolist() for row in by_period],
            "shares": self._shares(cells, self.spans.all),
            "details": details.reset_index().to_numpy().tolist(),
            "leftOver": complaints[0] / max(complaints.sum(), 1),
            "stories": self.stories.get(group, []),
        }

    def _totals(self, group: int) -> dict[str, Any]:
        cells = self.counts.cells(group)
        return {
            "name": self.counts.groups[group],
            "isViewed": False,
            "counts": [[self.counts.rows.reviews[cells].sum()]],
            "shares": self._shares(cells, self.spans.all[:1]),
        }

    def _by_period(self, values: NDArray, cells: NDArray) -> NDArray:
        """The undated come last."""
        periods = len(self.counts.periods) + 1
        return sum_by(self.counts.period[cells] % periods, values, periods)

    def _shares(self, cells: NDArray, spans: Sequence[Mapping]) -> list[list[int | None]]:
        """For each span: the positive share, its range, and the mean outcome if it is a rating."""
        values = np.c_[self.gathered.outcomes[cells], self.counts.share_terms[cells]]
        by_period = self._by_period(values, cells)
        sums = np.array([by_period[span["first"] : span["stop"]].sum(axis=0) for span in spans])
        is_rated = (sums[:, 0] > 0) & (self.findings.measure != POSITIVE_SHARE)
        mean = np.where(is_rated, sums[:, 1] / np.maximum(sums[:, 0], 1), np.nan)
        figures = np.c_[*self.counts.share(sums[:, 2:])[:3], mean]
        return [[round(each * _WHOLE) for each in row if each == each] for row in figures.tolist()]

    @cached_property
    def _by_group(self) -> tuple[NDArray, NDArray]:
        return self.counts.by_group(self.counts.rows.said), self.counts.by_group(
            self.counts.rows.reviews
        )

    def _reasons(self, group: int) -> list[dict[str, Any]]:
        said, reviews = self._by_group
        return [
            {
                "theme": self.themes[theme],
                "side": side,
                "rate": said[group, theme, side] / reviews[group],
                "usual": (said[:, theme, side].sum() - said[group, theme, side])
                / (reviews.sum() - reviews[group]),
            }
            for theme, side in self.findings.standings[group].reasons
            if theme in self.themes
        ]

    def _alerts(self) -> Iterator[dict[str, Any]]:
        for alert in (each for each in self.setting.alerts if each.domain == self.findings.domain):
            quotes = list(alert.quotes) if self.setting.options.quotes else []
            yield {"group": alert.group, "sentence": alert.sentence, "quotes": quotes}

    def _reviews(self) -> dict[str, Any]:
        if not self.setting.options.quotes:
            return {"sample": [], "files": [], "isSample": True}
        files, survey = dict[tuple[int, str], int](), self.setting.survey

        def origin(review: Mapping[str, Any]) -> dict[str, int | None]:
            file = review["reading"], review["file"]
            return {
                "file": files.setdefault(file, len(files)),
                "row": survey.row_number(*file, review["position"]),
            }

        chosen = self.gathered.sample.take(
            choose_reviews(self.findings, int(_REVIEW_BYTES * self.room))
        )
        sample = [
            as_content(each, self.findings, self.themes, self.detail_numbers, origin)
            for each in chosen.to_pylist()
        ]
        return {
            "sample": sample,
            "files": [file.rpartition("/")[2] for _, file in files],
            "isSample": len(sample) < self.counts.distinct.reviews.sum(),
        }
