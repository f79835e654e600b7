"""A change, and how to measure it: the reviews during it against those around it, by group."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sdams_spark.stats.contrasts import Contrast
from sdams_spark.stats.counts import COMPLAINT, Counts, Tallies
from sdams_spark.stats.shifts import Shift

CLEAR = 3.0
"""Standard errors, for questions about a shift that has already been found."""
MIN_RATIO = 1.25
"""A smaller change of a theme is not worth telling, however sure."""
_MIN_STRATUM, _USUAL_WOBBLE = 10, 0.1


@dataclass(frozen=True)
class Change:
    group: int | None
    theme: int | None
    """None means all groups, and the positive share."""
    side: int
    shift: Shift

    @property
    def sign(self) -> int:
        return 1 if self.shift.is_rise else -1

    @property
    def is_for_the_worse(self) -> bool:
        return self.shift.is_rise == (self.side == COMPLAINT)

    def coincides(self, other: "Change") -> bool:
        """Whether they point the same way, from about the same time."""
        spans = [span for each in (self, other) for span in (each.shift.before, each.shift.during)]
        slack = 1 + min(map(len, spans)) // 3
        early, late = sorted((self.shift, other.shift), key=lambda shift: shift.start)
        is_near = late.start - early.during.start <= slack
        return is_near and self.is_for_the_worse == other.is_for_the_worse

    def spans(self, other: "Change") -> bool:
        """Whether the other points the same way, and starts in the periods that this compares."""
        return self.compares(other.shift) and self.is_for_the_worse == other.is_for_the_worse

    def compares(self, other: Shift) -> bool:
        last = max(self.shift.during.stop, self.shift.after.stop)
        return self.shift.before.start < other.during.start and other.start < last


def strata(counts: Counts) -> NDArray:
    """For each group, its own number; groups too small to be compared with themselves share one."""
    is_large = counts.by_group(counts.distinct.reviews) >= _MIN_STRATUM
    return np.where(is_large, np.arange(len(is_large)), is_large.argmin())


class Gauge:
    def __init__(self, counts: Counts, copies: float) -> None:
        self.counts, self.stratum = counts, strata(counts)[counts.group]
        self.tallies = Tallies(*(np.divide(each, copies, dtype="f4") for each in counts.distinct))

    def contrast(self, change: Change, totals: NDArray | None = None) -> Contrast:
        """In each group, the reviews during a shift against those around it."""
        counts, tallies, shift = self.counts, self.tallies, change.shift
        if change.theme is None:
            hits, totals = tallies.positive, tallies.judged
        else:
            hits = tallies.said[:, change.theme, change.side]
            totals = tallies.reviews if totals is None else totals
        around = np.r_[counts.cells(None, shift.before), counts.cells(None, shift.after)]
        sums = (
            np.bincount(self.stratum[cells], values[cells], len(counts.groups))
            for cells in (counts.cells(None, shift.during), around)
            for values in (hits, totals)
        )
        return Contrast(*sums)

    def own_contrast(self, change: Change, totals: NDArray | None = None) -> Contrast:
        contrast = self.contrast(change, totals)
        return contrast if change.group is None else contrast.among([change.group])

    def z(self, change: Change) -> float:
        """Positive if the reviews moved the way that the change says."""
        return change.sign * self.own_contrast(change).z

    def effect(self, change: Change, contrast: Contrast) -> tuple[float, float]:
        """The log odds ratio in the change's direction, and its error with the usual wobble."""
        (effect, variance), shift = contrast.log_odds_ratio, change.shift
        periods = 1 / len(shift.during) + 1 / (len(shift.before) + len(shift.after))
        return change.sign * effect, np.sqrt(variance + _USUAL_WOBBLE**2 * periods)

    def steady_z(self, change: Change, contrast: Contrast) -> float:
        return np.divide(*self.effect(change, contrast))
