"""What changed in a domain, by the plain figures that its charts show.

The positive share and each theme's praise and complaints are followed in all groups together, and
in each. One event shows in many of those series, so it is kept once: in the group and under the
figure that account for the others.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.stats.counts import COMPLAINT, PRAISE, Contrast, Counts, Tallies
from sdams_spark.stats.noise import noise_of
from sdams_spark.stats.segmentation import Shape, find_shifts

_FALSE_SHARE_CHANGES, _OTHER_FALSE_CHANGES = 0.025, 0.003
"""The chance of a false change in the overall share, and in each of three other families of
series: the groups' shares, the themes, and the groups' themes."""
_FEWEST_REVIEWS, _FEWEST_MENTIONS = 20, 8
_LEAST_POINTS, _LEAST_RATIO = 0.02, 1.25
"""A smaller change of the positive share, or of a theme, is not worth telling, however sure."""
_CLEAR = 3.0
"""Standard errors, for questions about a change that has already been found."""
_OWN_RATIO, _FAR_MORE, _MANY_THEMES, _MOST_RELATED = 1.4, 4, 8, 3


@dataclass(frozen=True)
class Change:
    group: int | None
    theme: int | None
    """None means all groups, and the positive share."""
    side: int
    shape: Shape
    before: range
    after: range
    """The periods that are compared. A trend lies between them, and a spike ends with `after`."""
    start: int
    was: float = np.nan
    now: float = np.nan
    """The plain share of reviews in `before` and in `after`."""
    within_groups: float | None = None
    """`now - was` with the mix of groups held fixed, if enough groups have reviews in both."""
    related: tuple["Change", ...] = ()
    """Other figures that moved with it over the same periods, the positive share first."""

    @property
    def is_rise(self) -> bool:
        return self.now > self.was

    @property
    def is_for_the_worse(self) -> bool:
        return self.is_rise == (self.side == COMPLAINT)

    @property
    def is_mix(self) -> bool:
        """Whether most of it comes from which groups were reviewed."""
        return self.within_groups is not None and self.within_groups / (self.now - self.was) < 0.5

    @property
    def figure(self) -> tuple[int | None, int]:
        return self.theme, self.side

    @property
    def is_large(self) -> bool:
        if self.theme is None:
            return abs(self.now - self.was) >= _LEAST_POINTS
        return max(self.was, self.now) > _LEAST_RATIO * min(self.was, self.now)

    def is_within(self, other: "Change") -> bool:
        """Whether it happens in the periods that the other compares."""
        return other.before.start <= self.after.start and self.start <= other.after.stop

    def coincides(self, other: "Change") -> bool:
        """Whether they point the same way, and happen at about the same time."""
        lengths = [len(span) for each in (self, other) for span in (each.before, each.after)]
        gap = max(self.start - other.after.start, other.start - self.after.start)
        is_near = gap <= 1 + min(lengths) // 3
        return is_near and self.is_for_the_worse == other.is_for_the_worse


def find_changes(counts: Counts) -> list[Change]:
    """The largest first: by the points that each moved, times its group's share of the reviews."""
    if len(counts.periods) < 2:
        return []
    search = _Search(counts)
    own = [each for group in search.groups for each in search.series(group)]
    common = [each for each in search.series(None) if not search.is_local(each, own)]
    found = common + [each for each in own if not search.is_part_of_common(each, common)]
    told = []
    for group in dict.fromkeys(each.group for each in found):
        told += search.causes([each for each in found if each.group == group])
    return sorted((search.with_related(each, told) for each in told), key=search.size, reverse=True)


def compare(counts: Counts, change: Change, group: int | None) -> Change:
    """The same figure over the same periods, in one group or in all. It is NaN with no reviews."""
    contrast = _contrast(counts, change, *_figure(counts.rows, change))
    plain = contrast.pooled() if group is None else contrast.among([group])
    with np.errstate(invalid="ignore"):
        was, now = plain.other_hits / plain.other_totals, plain.hits / plain.totals
    overlaps = len(counts.groups) > 1 and contrast.weights.sum() > plain.weights.sum() / 4
    within = float(contrast.difference) if group is None and overlaps else None
    return replace(change, group=group, was=was.item(), now=now.item(), within_groups=within)


def _figure(tallies: Tallies, change: Change) -> tuple[NDArray, NDArray]:
    """Each cell's hits and reviews."""
    if change.theme is None:
        return tallies.positive, tallies.judged
    return tallies.said[:, change.theme, change.side], tallies.reviews


def _contrast(counts: Counts, change: Change, hits: NDArray, totals: NDArray) -> Contrast:
    """In each group, the reviews after a change against those before it."""
    spans = (counts.cells(None, span) for span in (change.after, change.before))
    size = len(counts.groups)
    return Contrast(
        *(np.bincount(counts.group[at], x[at], size) for at in spans for x in (hits, totals))
    )


class _Search:
    """Finds each series' changes, and tests which account for which. Copies count once here."""

    def __init__(self, counts: Counts) -> None:
        self.counts, self.tallies = counts, counts.distinct
        self.share_noise, self.noise = noise_of(counts), noise_of(counts, themes=True)
        is_large = counts.by_group(self.tallies.reviews, counts.dated) >= _FEWEST_REVIEWS
        self.groups: list[int] = np.flatnonzero(is_large).tolist() if len(is_large) > 1 else []
        said = counts.by_group(self.tallies.said, counts.dated)
        self.group_themes = (said >= _FEWEST_MENTIONS).sum()

    def series(self, group: int | None) -> Iterator[Change]:
        """The changes of every figure in one group, or in all together."""
        reviews, judged, positive, said = (self.counts.by_period(x, group) for x in self.tallies)
        if reviews.sum() < _FEWEST_REVIEWS:
            return
        themes = np.argwhere(said.sum(axis=0) >= _FEWEST_MENTIONS).tolist()
        chance = _FALSE_SHARE_CHANGES if group is None else _OTHER_FALSE_CHANGES / len(self.groups)
        series: list[tuple] = [(None, PRAISE, positive, judged, chance)]
        for theme, side in themes:
            chance = _OTHER_FALSE_CHANGES / (len(themes) if group is None else self.group_themes)
            series.append((theme, side, said[:, theme, side], reviews, chance))
        for theme, side, hits, totals, chance in series:
            noise = self.share_noise if theme is None else self.noise
            for shift in find_shifts(hits, totals, noise, chance):
                change = compare(self.counts, Change(group, theme, side, *shift), group)
                if change.is_large and self._z(change) > 2:
                    yield change

    def is_local(self, change: Change, own: list[Change]) -> bool:
        """Whether an overall change vanishes without the groups that have it in `own`."""
        suspects = {
            each.group
            for each in own
            if (each.figure == change.figure and each.is_within(change)) or each.coincides(change)
        }
        if not suspects:
            return False
        whole, rest = self._own(change), self._own(change, without=suspects)
        effect, error = self._effect(change, rest)
        is_faint = effect < 2 * error or rest.difference / (change.now - change.was) < 1 / 3
        return is_faint and rest.weights.sum() > 0.4 * whole.pooled().weights.sum()

    def is_part_of_common(self, change: Change, common: list[Change]) -> bool:
        """Whether a group's change is part of one in all groups, and not clearly twice as big."""
        alike = (each for each in common if change.theme is None or each.figure == change.figure)
        if all(each.is_mix for each in alike):
            return False
        others = self._own(replace(change, group=None), without=[change.group])
        effect, error = self._effect(change, self._own(change))
        usual, usual_error = self._effect(change, others)
        margin = max(usual, _CLEAR * np.hypot(error, usual_error))
        return usual > usual_error and effect - usual < margin

    def causes(self, changes: list[Change]) -> list[Change]:
        """Of one group's changes, those that no other accounts for.

        A fall of the share brings more of every complaint, and a new complaint brings a fall.
        """
        themes: list[Change] = []
        for change in sorted(changes, key=lambda each: each.side != COMPLAINT):
            mirrors = (e for e in themes if e.theme == change.theme and e.side != change.side)
            is_mirrored = any(each.coincides(change) for each in mirrors)
            if change.theme is not None and not is_mirrored and self._stands_out(change):
                themes.append(change)
        shares = (each for each in changes if each.theme is None)
        return [each for each in shares if not self._is_explained(each, themes)] + themes

    def with_related(self, change: Change, told: list[Change]) -> Change:
        """For a theme, the positive share. For the share, the complaints that moved most."""
        apart = {e.theme for e in told if e.group == change.group and e.coincides(change)}
        themes = range(len(self.counts.themes)) if change.theme is None else [None]
        related = []
        for theme in (each for each in themes if each not in apart):
            figure = replace(change, theme=theme, side=PRAISE if theme is None else COMPLAINT)
            other = compare(self.counts, figure, change.group)
            is_alike = other.is_large and other.is_for_the_worse == change.is_for_the_worse
            if is_alike and self._z(other) > 2 + (theme is not None):
                related.append(other)
        related.sort(key=lambda each: -abs(each.now - each.was))
        return replace(change, related=tuple(related[:_MOST_RELATED]))

    def size(self, change: Change) -> float:
        counts, reviews = self.counts, self.counts.rows.reviews
        own, every = (reviews[counts.cells(x, change.after)].sum() for x in (change.group, None))
        return abs(change.now - change.was) * own / every

    def _stands_out(self, change: Change) -> bool:
        """Whether a theme outgrew the others on its side, which rise too if reviews grow longer.

        If there are few others, it is held against the reviews on that side.
        """
        tallies, (hits, _) = self.tallies, _figure(self.tallies, change)
        said = tallies.said[:, :, change.side]
        if said.any(axis=0).sum() > _MANY_THEMES:
            others = said.sum(axis=1) - hits
        else:
            sided = tallies.positive if change.side == PRAISE else tallies.judged - tallies.positive
            others = np.maximum(sided - hits, 0)
        plain, _ = self._effect(change, self._own(change).pooled())
        effect, error = self._effect(change, self._own(change, totals=hits + others).pooled())
        is_in_doubt = plain - effect > np.log(_LEAST_RATIO) and effect < np.log(_FAR_MORE)
        errors = _CLEAR + 0.5 if is_in_doubt else 2
        return effect > max(np.log(_OWN_RATIO), errors * error)

    def _is_explained(self, share: Change, themes: list[Change]) -> bool:
        """Whether one theme that changed with the share accounts for about half of its move."""
        for theme in (each for each in themes if each.is_within(share)):
            figure = replace(share, theme=theme.theme, side=theme.side)
            moved = compare(self.counts, figure, share.group)
            is_alike = moved.is_for_the_worse == share.is_for_the_worse
            if is_alike and abs(moved.now - moved.was) >= 0.45 * abs(share.now - share.was):
                return True
        return False

    def _own(
        self, change: Change, totals: NDArray | None = None, without: Collection[int | None] = ()
    ) -> Contrast:
        """After against before, in the change's group, or else in all but those `without`."""
        hits, reviews = _figure(self.tallies, change)
        contrast = _contrast(self.counts, change, hits, reviews if totals is None else totals)
        return contrast.without(without) if change.group is None else contrast.among([change.group])

    def _effect(self, change: Change, contrast: Contrast) -> tuple[float, float]:
        """The log odds ratio in the change's direction, and its standard error."""
        effect, variance = contrast.log_odds_ratio
        between = self.noise.sigma**2 * (1 / len(change.before) + 1 / len(change.after))
        return effect if change.is_rise else -effect, np.sqrt(self.noise.scale * variance + between)

    def _z(self, change: Change) -> float:
        """In standard errors, and positive if the reviews moved the way that the change says."""
        z = self._own(change).pooled().z / np.sqrt(self.noise.scale)
        return z if change.is_rise else -z
