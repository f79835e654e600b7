"""What changed in a domain: each change once, in the group and under the theme that it belongs to.

The positive share and each theme's praise and complaints are followed in every group, and in all
groups together, like for like. Most shifts that are found are then echoes of another, and go.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.stats.counts import PRAISE, Counts, sum_by
from sdams_spark.stats.echoes import is_as_all_did, is_some_groups, without_echoes
from sdams_spark.stats.gauge import CLEAR, MIN_RATIO, Change, Gauge
from sdams_spark.stats.shifts import find_shifts, may_shift
from sdams_spark.stats.variation import variation_of

_FALSE_ALARMS = 0.003
"""The chance allowed to each of four kinds: of the share or of a theme, overall or in a group."""
_MIN_REVIEWS, _MIN_MENTIONS = 20, 8
_MIN_POINTS = 0.02
"""A smaller change of the positive share is not worth telling, however sure."""
_MAX_SHARED_WOBBLE = 0.25
"""Up to this, each series is taken to have most of the wobble that all have on average."""


def find_changes(counts: Counts) -> list[Change]:
    """The latest first."""
    if len(counts.periods) < 2:
        return []
    finder = _Finder(counts)
    common = [each for each in finder.shifts(None) if finder.holds_within_groups(each)]
    own = [each for group in finder.groups for each in finder.shifts(group)]
    own = [each for each in own if not is_as_all_did(finder, each, own, common)]
    common = [each for each in common if not is_some_groups(finder, each, own)]
    told = []
    for group in dict.fromkeys(each.group for each in common + own):
        told += without_echoes(finder, [each for each in common + own if each.group == group])
    return sorted(
        told, key=lambda each: (-each.shift.start, each.theme is not None, -finder.z(each))
    )


def find_mix_changes(counts: Counts) -> list[Change]:
    """Shifts of the positive share that come mostly from which groups were reviewed."""
    if not counts.is_grouped or len(counts.periods) < 2:
        return []
    finder = _Finder(counts)
    hits, totals = map(counts.by_period, (finder.tallies.positive, finder.tallies.judged))
    shifts = find_shifts(hits, totals, _FALSE_ALARMS, finder.wobble / 2)
    found = [Change(None, None, PRAISE, each) for each in shifts]
    contrasts = map(finder.contrast, found)
    return [
        change
        for change, contrast in zip(found, contrasts, strict=True)
        if abs(seen := contrast.pooled().difference) >= _MIN_POINTS
        and contrast.difference / seen < 0.5
    ][::-1]


class _Finder(Gauge):
    def __init__(self, counts: Counts) -> None:
        copies, wobble = variation_of(counts)
        super().__init__(counts, copies)
        self.wobble = min(wobble, _MAX_SHARED_WOBBLE)
        dated = counts.cells(None, range(len(counts.periods)))
        is_large = counts.by_group(self.tallies.reviews, dated) >= _MIN_REVIEWS
        self.groups = np.flatnonzero(is_large).tolist() if len(counts.groups) > 1 else []
        mentions = counts.by_group(self.tallies.said, dated)
        self.group_themes = max(int((mentions >= _MIN_MENTIONS).sum()), 1)

    def shifts(self, group: int | None) -> Iterator[Change]:
        counts, tallies = self.counts, self.tallies
        cells = counts.cells(group, range(len(counts.periods)))
        if tallies.reviews[cells].sum() < _MIN_REVIEWS:
            return
        said = tallies.said[cells]
        themes, sides = np.nonzero(said.sum(axis=0) >= _MIN_MENTIONS)
        kinds = (
            ([(None, PRAISE)], tallies.positive[cells, None], tallies.judged, len(self.groups)),
            (
                list(zip(themes.tolist(), sides.tolist(), strict=True)),
                said[:, themes, sides],
                tallies.reviews,
                self.group_themes,
            ),
        )
        wobble = self.wobble * (0.6 if group is None else 0.8)
        for names, values, totals, in_groups in kinds:
            if not names:
                continue
            chance = _FALSE_ALARMS / (len(names) if group is None else in_groups)
            hits, sizes = self._like_for_like(cells, values, totals[cells])
            for row in np.flatnonzero(may_shift(hits, sizes[None], chance)):
                theme, side = names[row]
                for shift in find_shifts(hits[row], sizes, chance, wobble):
                    if self._is_large(change := Change(group, theme, side, shift)):
                        yield change

    def _like_for_like(
        self, cells: NDArray, hits: NDArray, totals: NDArray
    ) -> tuple[NDArray, NDArray]:
        """(series, periods) hits as if the mix of groups never changed, and each period's reviews.

        A group's own level is taken off, by least squares with a term for each group and period.
        """
        period, periods = self.counts.period[cells], len(self.counts.periods)
        names, stratum = np.unique(self.stratum[cells], return_inverse=True)
        k, n = sum_by(period, hits, periods), sum_by(period, totals, periods)
        if len(names) > 1:
            sizes = sparse.csr_array((totals, (period, stratum)), (periods, len(names))).toarray()
            mix, in_all = sizes / np.maximum(n, 1)[:, None], sizes.sum(axis=0)
            normal = np.diag(in_all + 0.1) - sizes.T @ mix
            levels = np.linalg.solve(normal, sum_by(stratum, hits, len(names)) - mix.T @ k)
            k = np.clip(k - sizes @ (levels - in_all @ levels / max(n.sum(), 1)), 0, n[:, None])
        return k.T, n

    def _is_large(self, change: Change) -> bool:
        contrast = self.own_contrast(change)
        if change.theme is None:
            return change.sign * contrast.difference >= _MIN_POINTS
        return change.sign * contrast.log_odds_ratio[0] >= np.log(MIN_RATIO)

    def holds_within_groups(self, change: Change) -> bool:
        return self.z(change) > CLEAR and self.steady_z(change, self.contrast(change)) > 2
