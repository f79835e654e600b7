"""How groups stand against each other, and which topics set some reviews apart. No Spark."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from sdams_spark.insights.stats.changes import Change, surprise
from sdams_spark.insights.stats.counts import EVERYONE, SIDES, Counts

MIN_RANKED = 20
"""A group with fewer reviews is listed, but gets no place."""
_FALSE_VERDICTS = 0.05
_MIN_Z, _REASONS = 2.5, 4


@dataclass(frozen=True)
class Reason:
    """The share of reviews that praise or criticise a topic, here and elsewhere."""

    topic: str
    side: str
    rate: float
    usual_rate: float


def standings(groups: pd.DataFrame) -> pd.DataFrame:
    """The groups' tallies, best first, with `place` and a `verdict` against the other groups.

    A place comes from the group's share drawn towards the mean, the more so the smaller it is.
    """
    judged = groups["positive"] + groups["negative"]
    is_ranked = judged >= MIN_RANKED
    k, n = groups["positive"][is_ranked], judged[is_ranked]
    K, N = groups["positive"].sum(), judged.sum()
    groups = groups.assign(place=np.nan, verdict="too few reviews")
    if is_ranked.any():
        mean = K / N
        gaps, noise = k / n - mean, mean * (1 - mean) / n
        spread = max((gaps**2 - noise).mean(), 1e-4)
        drawn_in = gaps * spread / (spread + noise)
        chances = [min(1, 2 * np.exp(-surprise(*each, K, N))) for each in zip(k, n, strict=True)]
        is_sure = false_discovery_control(chances) < _FALSE_VERDICTS
        groups.loc[is_ranked, "place"] = drawn_in.rank(ascending=False, method="first")
        verdicts = np.where(is_sure, np.where(gaps > 0, "better", "worse"), "no clear gap")
        groups.loc[is_ranked, "verdict"] = verdicts
    return groups.sort_values("place", kind="stable")


def reasons_for_gap(counts: Counts, group: str, is_worse: bool) -> list[Reason]:
    size, total = (counts.reviews_in(each)["reviews"].sum() for each in (group, EVERYONE))
    return _reasons(counts.by_topic(group), size, counts.all_topics, total, is_worse)


def reasons_for_change(counts: Counts, change: Change) -> list[Reason]:
    """The change's own topic comes first."""
    reviews = counts.by_period(change.group)["reviews"]
    topics = counts.topics_in(change.group).dropna(subset="period")
    inside = topics[topics["period"].between(change.first, change.last)]
    here, everywhere = (each.groupby("topic")[SIDES].sum() for each in (inside, topics))
    size = reviews[change.first : change.last].sum()
    reasons = _reasons(here, size, everywhere, reviews.sum(), change.is_for_the_worse)
    if change.topic is None:
        return reasons
    own = Reason(change.topic, change.side, change.rate, change.usual_rate)
    return [own, *(each for each in reasons if (each.topic, each.side) != (own.topic, own.side))]


def _reasons(
    here: pd.DataFrame, size: int, everywhere: pd.DataFrame, total: int, is_worse: bool
) -> list[Reason]:
    """The largest differences in that direction, of those that are well beyond noise."""
    if everywhere.empty or not 0 < size < total:
        return []
    hits, all_hits = here.reindex(everywhere.index, fill_value=0).stack(), everywhere.stack()
    rates, usual, pooled = hits / size, (all_hits - hits) / (total - size), all_hits / total
    is_blame = hits.index.get_level_values(1) == "negative"
    pull = (rates - usual) * np.where(is_blame == is_worse, 1, -1)
    error = np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / (total - size)))
    is_clear = (pull > _MIN_Z * error) & (np.maximum(rates, usual) * size >= 3)
    largest = pull[is_clear].nlargest(_REASONS).index
    return [Reason(name, side, rates[name, side], usual[name, side]) for name, side in largest]
