"""What changed in a domain: each change once, in the group and under the theme that it belongs to.

The positive share and each theme's praise and complaints are followed in every group, and in all
groups together, like for like. Most shifts that are found are then echoes of another, and go.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sdams_spark.insights.stats.contrasts import Contrast
from sdams_spark.insights.stats.counts import COMPLAINT, PRAISE, Counts, Tallies, sum_by
from sdams_spark.insights.stats.shifts import Shift, find_shifts, may_shift
from sdams_spark.insights.stats.variation import variation_of

_FALSE_ALARMS = 0.003
"""The chance allowed to each of four kinds: of the share or of a theme, overall or in a group."""
_MIN_REVIEWS, _MIN_MENTIONS, _MIN_STRATUM = 20, 8, 10
_MIN_POINTS, _MIN_RATIO = 0.02, 1.25
"""A smaller change of the share, or of a theme, is not worth telling, however sure."""
_CLEAR = 3.0
"""Standard errors, for questions about a shift that has already been found."""
_OWN_RATIO, _MANY_THEMES = 1.4, 8
_USUAL_WOBBLE, _MAX_SHARED_WOBBLE = 0.1, 0.25
"""Each series is taken to have most of the wobble that the domain's series have on average."""


@dataclass(frozen=True)
class Change:
    group: int | None
    theme: int | None
    """None means all groups, and the positive share."""
    side: int
    shift: Shift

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


def find_changes(counts: Counts) -> list[Change]:
    """The latest first."""
    if len(counts.periods) < 2:
        return []
    finder = _Finder(counts)
    common = [each for each in finder.shifts(None) if finder.holds_within_groups(each)]
    own = [each for group in finder.groups for each in finder.shifts(group)]
    own = [each for each in own if not finder.is_as_all_did(each, own, common)]
    common = [each for each in common if not finder.is_some_groups(each, own)]
    told = []
    for group in dict.fromkeys(each.group for each in common + own):
        told += finder.without_echoes([each for each in common + own if each.group == group])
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


def strata(counts: Counts) -> NDArray:
    """For each group, its own number; groups too small to be compared with themselves share one."""
    is_large = counts.by_group(counts.distinct.reviews) >= _MIN_STRATUM
    return np.where(is_large, np.arange(len(is_large)), is_large.argmin())


class _Finder:
    def __init__(self, counts: Counts) -> None:
        copies, wobble = variation_of(counts)
        self.counts, self.wobble = counts, min(wobble, _MAX_SHARED_WOBBLE)
        self.tallies = Tallies(*(np.divide(each, copies, dtype="f4") for each in counts.distinct))
        self.stratum = strata(counts)[counts.group]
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
        return _sign(change) * self.own_contrast(change).z

    def _is_large(self, change: Change) -> bool:
        contrast = self.own_contrast(change)
        if change.theme is None:
            return _sign(change) * contrast.difference >= _MIN_POINTS
        return _sign(change) * contrast.log_odds_ratio[0] >= np.log(_MIN_RATIO)

    def holds_within_groups(self, change: Change) -> bool:
        return self.z(change) > _CLEAR and self._steady_z(change, self.contrast(change)) > 2

    def is_as_all_did(self, change: Change, own: list[Change], common: list[Change]) -> bool:
        """Whether the groups that show no such change by themselves moved much alike."""
        peers = {each.group for each in own if each.coincides(change)}
        contrast = self.contrast(change)
        mine, rest = contrast.among([change.group]), contrast.without(peers)  # type: ignore[list-item]
        if not any(each.spans(change) or change.spans(each) for each in common):
            return self._steady_z(change, rest) > _CLEAR
        if len(peers) == 1 and _sign(change) * rest.z < 1:
            return False
        if self._steady_z(change, rest) > _CLEAR:
            rest = contrast.without([change.group])
        (effect, error), (usual, usual_error) = (self._effect(change, x) for x in (mine, rest))
        is_apart = effect - usual > _CLEAR * np.hypot(error, usual_error)
        is_double = (
            effect > 2 * usual and _sign(change) * (mine.difference - 2 * rest.difference) > 0
        )
        return not (is_apart and is_double)

    def is_some_groups(self, change: Change, own: list[Change]) -> bool:
        """Whether it goes away without the groups that have such a change of their own."""
        suspects = {each.group for each in own if change.coincides(each) or change.spans(each)}
        contrast = self.contrast(change)
        rest = contrast.without(suspects)
        is_faint = rest.difference / contrast.difference < 1 / 3
        return bool(suspects) and (self._steady_z(change, rest) < _CLEAR or is_faint)

    def _effect(self, change: Change, contrast: Contrast) -> tuple[float, float]:
        """The log odds ratio in the change's direction, and its error with the usual wobble."""
        (effect, variance), shift = contrast.log_odds_ratio, change.shift
        periods = 1 / len(shift.during) + 1 / (len(shift.before) + len(shift.after))
        return _sign(change) * effect, np.sqrt(variance + _USUAL_WOBBLE**2 * periods)

    def _steady_z(self, change: Change, contrast: Contrast) -> float:
        return np.divide(*self._effect(change, contrast))

    def without_echoes(self, changes: list[Change]) -> list[Change]:
        """In one group. A fall brings more of every complaint, and a new complaint a fall."""
        shares = [each for each in changes if each.theme is None]
        themes: list[Change] = []
        ordered = sorted(changes, key=lambda each: (each.side != COMPLAINT, -self.z(each)))
        for change in (each for each in ordered if each.theme is not None):
            if any(
                each.theme == change.theme and each.side != change.side and each.coincides(change)
                for each in themes
            ):
                continue
            shift = replace(change.shift, is_rise=not change.is_for_the_worse)
            mood = Change(change.group, None, PRAISE, shift)
            if self._follows(change, mood):
                is_told = any(mood.compares(each.shift) for each in shares)
                shares += [] if is_told else [mood]
            elif self._stands_out(change):
                themes.append(change)
        return [each for each in shares if not self._is_explained(each, themes)] + themes

    def _follows(self, change: Change, mood: Change) -> bool:
        """Whether a theme only kept pace with the reviews on its side.

        An echo is fainter than its cause, so less is asked of a theme that is the clearer.
        """
        positive, clarity = self.tallies.positive, self.z(mood)
        on_its_side = positive if change.side == PRAISE else self.tallies.judged - positive
        errors = _CLEAR + 0.5 if clarity > self.z(change) else 1
        return clarity > _CLEAR and not self._outgrows(change, on_its_side, errors)

    def _stands_out(self, change: Change) -> bool:
        """Where reviews grow longer, every theme grows with them, and one must do far more."""
        others = np.delete(self.tallies.said[:, :, change.side], change.theme or 0, axis=1)
        if others.any(axis=0).sum() < _MANY_THEMES:
            return True
        yardstick = others.sum(axis=1)
        plain, _ = self._effect(change, self.own_contrast(change))
        beside_others, _ = self._effect(change, self._against(change, yardstick))
        is_general = plain - beside_others > np.log(_MIN_RATIO)
        return self._outgrows(change, yardstick, errors=_CLEAR + 1.5 if is_general else 2)

    def _outgrows(self, change: Change, yardstick: NDArray, errors: float) -> bool:
        """Whether a theme moved clearly more than another count did."""
        effect, error = self._effect(change, self._against(change, yardstick))
        return effect > max(np.log(_OWN_RATIO), errors * error)

    def _against(self, change: Change, yardstick: NDArray) -> Contrast:
        own = self.tallies.said[:, change.theme, change.side]
        return self.own_contrast(change, yardstick + own)

    def _is_explained(self, share: Change, themes: list[Change]) -> bool:
        """Whether one theme that moved with the share accounts for about half of its move."""
        moves = (
            self.own_contrast(replace(each, shift=share.shift)).difference * _sign(each)
            for each in themes
            if each.coincides(share) or each.spans(share)
        )
        return max(moves, default=0) >= 0.45 * abs(self.own_contrast(share).difference)


def _sign(change: Change) -> int:
    return 1 if change.shift.is_rise else -1
