"""The page's figures for all of a domain's reviews, and for each of its groups."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdams_spark.insights.findings import Findings
from sdams_spark.insights.page.spans import Spans
from sdams_spark.insights.page.stories import stories_by_group
from sdams_spark.insights.ratings import POSITIVE_SHARE
from sdams_spark.insights.sample import LEFT_OVER
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.stats.counts import sum_by

View = dict[str, Any]
_WHOLE = 10_000
"""Shares are written as integers."""


class Views:
    """`themes` and `details` give the numbers by which the page knows them."""

    def __init__(self, findings: Findings, spans: Spans) -> None:
        self._findings, self._counts, self._spans = findings, findings.counts, spans
        self._stories = stories_by_group(findings, spans)
        self._said = self._counts.by_group(self._counts.rows.said)
        self._sizes = self._counts.by_group(self._counts.rows.reviews)
        self.themes = {theme: at for at, theme in enumerate(findings.themes.tolist())}
        self.themes[LEFT_OVER] = LEFT_OVER

        details = findings.gathered.details
        details = details[details["theme"].isin(self.themes)]
        kinds = details.groupby(["theme", "side", "name"])
        self.details = {key: at for at, key in enumerate(kinds.size().index)}
        self._details = np.zeros((len(self._sizes), len(self.details)), np.int32)
        self._details[details["group"], kinds.ngroup()] = details["reviews"]

    def all(self, room: float) -> list[View]:
        """Everyone's, then the groups' by place.

        Those with a change, and then the largest, can be opened while the `room` in bytes lasts.
        """
        standings, views = self._findings.standings, {0: self._view(None)}
        changed = {each.group for each in self._findings.changes}
        groups = np.flatnonzero(self._sizes).tolist() if standings else []
        for group in sorted(groups, key=lambda each: each not in changed):
            view = self._view(group) if room > 0 else self._totals(group)
            room -= len(str(view).replace(" ", ""))
            place, verdict = standings[group].place, standings[group].verdict
            view |= {"place": place, "verdict": verdict, "reasons": self._reasons(group)}
            views[place or len(standings) + group + 1] = view
        return [views[key] for key in sorted(views)]

    def _view(self, group: int | None) -> View:
        """A row of `counts` has a period's reviews, then each theme's praise and complaints."""
        counts, cells = self._counts, self._counts.cells(group)
        said = counts.rows.said[cells][:, self._findings.themes].reshape(len(cells), -1)
        by_period = self._by_period(np.c_[counts.rows.reviews[cells], said], cells)
        dated = np.flatnonzero(by_period[:-1, 0])
        groups = slice(None) if group is None else [group]
        details = self._details[groups].sum(axis=0)
        commonest = np.argsort(-details, kind="stable")[: np.count_nonzero(details)]
        unthemed, themed = self._findings.gathered.complaints[groups].sum(axis=0)
        return {
            "name": EVERYONE if group is None else counts.groups[group],
            "isViewed": True,
            "dates": self._spans.name(range(dated[0], dated[-1] + 1)) if len(dated) else None,
            "counts": [row if row[0] else [] for row in by_period.tolist()],
            "shares": self._shares(cells, self._spans.all),
            "details": np.c_[commonest, details[commonest]].tolist(),
            "leftOver": unthemed / max(unthemed + themed, 1),
            "stories": self._stories.get(group, []),
        }

    def _totals(self, group: int) -> View:
        return {
            "name": self._counts.groups[group],
            "isViewed": False,
            "counts": [[self._sizes[group]]],
            "shares": self._shares(self._counts.cells(group), self._spans.all[:1]),
        }

    def _by_period(self, values: NDArray, cells: NDArray) -> NDArray:
        """The undated come last."""
        periods = len(self._counts.periods) + 1
        return sum_by(self._counts.period[cells] % periods, values, periods)

    def _shares(self, cells: NDArray, spans: Sequence[Mapping]) -> list[list[int]]:
        """For each span: the positive share, its range, and the mean outcome if it is a rating."""
        values = np.c_[self._findings.gathered.outcomes[cells], self._counts.share_terms[cells]]
        by_period = self._by_period(values, cells)
        sums = np.array([by_period[span["first"] : span["stop"]].sum(axis=0) for span in spans])
        is_rated = (sums[:, 0] > 0) & (self._findings.measure != POSITIVE_SHARE)
        mean = np.where(is_rated, sums[:, 1] / np.maximum(sums[:, 0], 1), np.nan)
        share = self._counts.share(sums[:, 2:])
        figures = np.c_[share.value, share.low, share.high, mean].tolist()
        return [[round(each * _WHOLE) for each in row if not isnan(each)] for row in figures]

    def _reasons(self, group: int) -> list[dict[str, Any]]:
        own, size = self._said[group], self._sizes[group]
        usual = (self._said.sum(axis=0) - own) / max(self._sizes.sum() - size, 1)
        return [
            {
                "theme": self.themes[theme],
                "side": side,
                "rate": own[theme, side] / size,
                "usual": usual[theme, side],
            }
            for theme, side in self._findings.standings[group].reasons
            if theme in self.themes
        ]
