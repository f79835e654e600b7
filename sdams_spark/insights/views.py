"""What the page says about one domain, and about each of its groups. No Spark."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import pandas as pd

from sdams_spark.insights.stats.changes import Change, find_changes
from sdams_spark.insights.stats.counts import EVERYONE, SIDES, TALLIES, Counts
from sdams_spark.insights.stats.groups import Reason, reasons_for_change, reasons_for_gap, standings

_FEATURED, _TABLED, _CHANGES, _GAPS = 5, 40, 5, 4
_MIN_VIEWED = 5

WithShares = Callable[[pd.DataFrame], pd.DataFrame]
"""Adds positive_share, low and high to a table of tallies."""


class Subject(NamedTuple):
    """The reviews from which some quotes are wanted."""

    domain: str
    group: str
    topic: str
    side: str
    first: date | None = None
    last: date | None = None


@dataclass(frozen=True)
class Explained:
    """A change or a gap, with the topics behind it and where to find an example."""

    group: str
    here: pd.Series
    elsewhere: pd.Series
    reasons: list[Reason]
    example: Subject | None
    change: Change | None = None


@dataclass(frozen=True)
class View:
    domain: str
    group: str
    overall: pd.Series
    topics: pd.DataFrame
    featured: dict[str, dict[Subject, int]]
    """For each side, its commonest topics with their numbers of reviews."""
    groups: pd.DataFrame
    """Every group's standing, or in a group's view its own."""
    periods: pd.DataFrame
    changes: list[Explained]
    gaps: list[Explained]

    def subjects(self) -> Iterator[Subject]:
        for subjects in self.featured.values():
            yield from subjects
        yield from (each.example for each in self.changes + self.gaps if each.example)


def views_of(domain: str, counts: Counts, with_shares: WithShares, limit: int) -> list[View]:
    """The domain's view, then up to `limit` groups' by name: those with news, and the largest."""
    story = _Story(domain, counts, with_shares)
    large = counts.by_group.index[counts.by_group["reviews"] >= _MIN_VIEWED]
    groups = dict.fromkeys([EVERYONE, *(each.group for each in story.changes), *large])
    return [story.view(group) for group in sorted(list(groups)[: limit + 1], key=str.casefold)]


class _Story:
    def __init__(self, domain: str, counts: Counts, with_shares: WithShares) -> None:
        self._domain, self._counts, self._with_shares = domain, counts, with_shares
        self._groups = with_shares(standings(counts.by_group))
        self.changes = find_changes(counts)

    def view(self, group: str) -> View:
        topics = self._counts.by_topic(group)
        featured = {
            side: {
                Subject(self._domain, group, topic, side): reviews
                for topic, reviews in topics[side][topics[side] > 0].nlargest(_FEATURED).items()
            }
            for side in SIDES
        }
        changes = [each for each in self.changes if group in (EVERYONE, each.group)]
        groups = self._groups if group == EVERYONE else self._groups.loc[[group]]
        worst, best = (groups.index[groups["verdict"] == each] for each in ("worse", "better"))
        return View(
            self._domain,
            group,
            overall=self._summed(self._counts.reviews_in(group)),
            topics=topics.loc[topics.sum(axis=1).nlargest(_TABLED).index],
            featured=featured,
            groups=groups,
            periods=self._with_shares(self._counts.by_period(group)),
            changes=list(map(self._change, changes[:_CHANGES])),
            gaps=list(map(self._gap, [*worst[::-1][:_GAPS], *best[: _GAPS // 2]])),
        )

    def _change(self, change: Change) -> Explained:
        periods = self._counts.by_period(change.group)
        inside = periods.loc[change.first : change.last]
        reasons = reasons_for_change(self._counts, change)
        example = self._example(change.group, reasons, change.first, change.last)
        here, elsewhere = self._summed(inside), self._summed(periods.drop(inside.index))
        return Explained(change.group, here, elsewhere, reasons, example, change)

    def _gap(self, group: str) -> Explained:
        own, others = self._groups.loc[group], self._summed(self._groups.drop(group))
        reasons = reasons_for_gap(self._counts, group, own["verdict"] == "worse")
        return Explained(group, own, others, reasons, self._example(group, reasons))

    def _example(self, group: str, reasons: list[Reason], *span: date) -> Subject | None:
        commoner = (each for each in reasons if each.rate > each.usual_rate)
        reason = next(commoner, None)
        return Subject(self._domain, group, reason.topic, reason.side, *span) if reason else None

    def _summed(self, tallies: pd.DataFrame) -> pd.Series:
        return self._with_shares(tallies[TALLIES].sum().to_frame().T).iloc[0]
