"""One domain's counts as the cluster hands them over, and their sums."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd

EVERYONE = ""
"""In place of a group's name: all of the domain's reviews."""
SIDES = ["positive", "negative"]
TALLIES = ["reviews", *SIDES]


@dataclass(frozen=True)
class Counts:
    """A review is in one group and one period, which is null if it has no date."""

    reviews: pd.DataFrame
    """group, period, and the `TALLIES`. A review with no opinion is on neither side."""
    topics: pd.DataFrame
    """group, period, topic, and how many reviews praise it and criticise it."""

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """The largest first; no rows if the reviews are not grouped."""
        sums = self.reviews[self.reviews["group"] != EVERYONE].groupby("group")[TALLIES].sum()
        return sums.sort_values("reviews", ascending=False, kind="stable")

    @property
    def groups(self) -> list[str]:
        return [EVERYONE, *self.by_group.index]

    @cached_property
    def periods(self) -> list[date]:
        return list(self.by_period(EVERYONE).index)

    def reviews_in(self, group: str) -> pd.DataFrame:
        return self._within(self.reviews, self._review_rows, group)

    def topics_in(self, group: str) -> pd.DataFrame:
        return self._within(self.topics, self._topic_rows, group)

    def by_period(self, group: str) -> pd.DataFrame:
        return self.reviews_in(group).groupby("period")[TALLIES].sum()

    def by_topic(self, group: str) -> pd.DataFrame:
        return self.topics_in(group).groupby("topic")[SIDES].sum()

    @cached_property
    def all_topics(self) -> pd.DataFrame:
        return self.by_topic(EVERYONE)

    @cached_property
    def _review_rows(self) -> dict:
        return self.reviews.groupby("group").indices

    @cached_property
    def _topic_rows(self) -> dict:
        return self.topics.groupby("group").indices

    @staticmethod
    def _within(table: pd.DataFrame, rows: dict, group: str) -> pd.DataFrame:
        return table if group == EVERYONE else table.iloc[rows.get(group, [])]


def with_totals(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The sums by group and period, by each alone and by neither. All of them is written empty."""
    written = {period: period.isoformat() for period in table["period"].dropna().unique()}
    table = table.assign(period=table["period"].map(written).astype(object))
    grouped = table[table["group"] != EVERYONE]
    parts = [table, grouped, table.assign(period=""), grouped.assign(period="")]
    parts[0], parts[2] = (parts[at].assign(group=EVERYONE) for at in (0, 2))
    return pd.concat(parts).groupby(["group", "period", *keys], as_index=False).sum()
