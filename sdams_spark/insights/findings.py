"""What one domain's counts show. The tables and the page both tell this. No Spark."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from sdams_spark.insights.gathered import Gathered
from sdams_spark.insights.plan import Plan
from sdams_spark.insights.ratings import POSITIVE_SHARE, Measure
from sdams_spark.insights.sample import LEFT_OVER, flat_marks
from sdams_spark.stats.changes import find_changes, find_mix_changes
from sdams_spark.stats.counts import COMPLAINT, PRAISE, Counts, sum_by
from sdams_spark.stats.gauge import Change, strata
from sdams_spark.stats.groups import Standing, standings
from sdams_spark.stats.impact import Costs, drawn_in, estimate_costs

_MIN_RATED = 100
_PLAIN_CLAUSE, _MIN_SEPARATION = 0.3, 0.3


class Move(NamedTuple):
    """A change's figure before and after it, and the reviews behind each."""

    before: float
    after: float
    reviews_before: int
    reviews_after: int
    is_like_for_like: bool = False


@dataclass(frozen=True)
class Findings:
    domain: str
    plan: Plan
    gathered: Gathered
    rated_in: Measure
    max_themes: int

    @property
    def counts(self) -> Counts:
        return self.gathered.counts

    @cached_property
    def themes(self) -> NDArray:
        """The numbers of those that are told, the commonest first."""
        return np.argsort(-self.gathered.mentioned.sum(axis=0), kind="stable")[: self.max_themes]

    @cached_property
    def changes(self) -> list[Change]:
        found = find_changes(self.counts)
        return [each for each in found if each.theme is None or each.theme in self.themes]

    @cached_property
    def mix_changes(self) -> list[Change]:
        return find_mix_changes(self.counts)

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.counts) if self.counts.is_grouped else []

    @cached_property
    def has_ratings(self) -> bool:
        """Enough of them to tell impact by."""
        rated = self.gathered.outcomes[:, 0].sum()
        return bool(rated >= _MIN_RATED or (rated and self.plan.goes_by_ratings))

    @property
    def measure(self) -> Measure:
        return self.rated_in if self.has_ratings else POSITIVE_SHARE

    @cached_property
    def costs(self) -> Costs:
        """In the measure's units."""
        chance = self.plan.sampled_if_rated if self.has_ratings else self.plan.sampled
        sample = self.gathered.sample
        sample = sample[: np.searchsorted(sample["draw"].to_numpy(), chance)]
        marks = flat_marks(sample).query(f"theme != {LEFT_OVER} and side != 0")
        if not self.has_ratings:  # Or a bad review would make complaints of its plain statements.
            marks = marks[marks["own"] * marks["side"] > _PLAIN_CLAUSE]
        said = np.zeros((len(sample), len(self.counts.themes), 2), bool)
        said[marks["row"], marks["theme"], np.where(marks["side"] > 0, PRAISE, COMPLAINT)] = True
        group = sample["group"].to_numpy()
        if self.has_ratings:
            costs = estimate_costs(said, group, sample["outcome"].to_numpy())
        else:
            costs = costs_from_text(
                said, group, sample["rest"].to_numpy(), sample["log_odds"].to_numpy()
            )
        return Costs(*(each * self.measure.width for each in drawn_in(costs)))

    def moves(self, change: Change) -> list[Move]:
        """What the change's figure did in each group."""
        before, after = (
            self._sums(change, span) for span in (change.shift.before, change.shift.during)
        )
        figures = self._figures(change, np.array([before, after]))
        return list(map(Move, *figures.tolist(), before[:, 0].astype(int), after[:, 0].astype(int)))

    def move(self, change: Change, may_adjust: bool = True) -> Move:
        """As the tables have it, unless the mix of groups would make that mislead."""
        sums = np.array(
            [self._sums(change, span) for span in (change.shift.before, change.shift.during)]
        )
        if change.group is not None:
            sums = sums[:, [change.group]]
        reviews = sums[:, :, 0].sum(axis=1).astype(int).tolist()
        plain = self._figures(change, sums.sum(axis=1))
        if change.group is None and may_adjust:
            sums = np.array([sum_by(strata(self.counts), each, len(each)) for each in sums])
            sizes = sums[:, :, 0]
            weights = sizes[::-1] / np.maximum(sizes.sum(axis=0), 1)
            fair = self._figures(change, (sums * weights[..., None]).sum(axis=1))
            if abs(np.diff(plain - fair)) > abs(np.diff(fair)) / 3:
                return Move(fair[0], fair[1], reviews[0], reviews[1], True)
        return Move(plain[0], plain[1], reviews[0], reviews[1])

    def _sums(self, change: Change, periods: range) -> NDArray:
        """(groups, ...), with the number of reviews first."""
        counts, values = self.counts, self.counts.share_terms
        if change.theme is not None:
            values = np.c_[counts.rows.reviews, counts.rows.said[:, change.theme, change.side]]
        return counts.by_group(values, counts.cells(None, periods))

    def _figures(self, change: Change, sums: NDArray) -> NDArray:
        if change.theme is None:
            return self.counts.share(sums).value
        return sums[..., 1] / np.maximum(sums[..., 0], 1e-9)


def costs_from_text(said: NDArray, group: NDArray, rest: NDArray, log_odds: NDArray) -> Costs:
    """With no ratings, what a review says apart from all its themes stands in for its verdict.

    So no complaint proves its own impact. That remainder is a faint sign of the verdict, and the
    costs are scaled up by how faint it is.
    """
    outcome = expit(rest)
    sides = [outcome[~np.isnan(outcome) & is_on] for is_on in (log_odds > 0, log_odds <= 0)]
    separation = sides[0].mean() - sides[1].mean() if all(map(len, sides)) else 1
    costs = estimate_costs(said, group, outcome)
    value, error = (each / max(separation, _MIN_SEPARATION) for each in costs)
    complains = said[:, :, COMPLAINT]
    not_positive = (log_odds <= 0) @ complains.astype(float) / np.maximum(complains.sum(axis=0), 1)
    return Costs(np.minimum(value, not_positive), error)
