"""One event shows in many series. These tell the shift that is the event from its echoes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sdams_spark.stats.contrasts import Contrast
from sdams_spark.stats.counts import COMPLAINT, PRAISE
from sdams_spark.stats.gauge import CLEAR, MIN_RATIO, Change, Gauge

_OWN_RATIO, _FAR_MORE, _MANY_THEMES = 1.4, 2, 8


def is_as_all_did(gauge: Gauge, change: Change, own: list[Change], common: list[Change]) -> bool:
    """Whether the groups that show no such change by themselves moved much alike."""
    peers = {each.group for each in own if each.coincides(change)}
    contrast = gauge.contrast(change)
    mine, rest = contrast.among([change.group]), contrast.without(peers)  # type: ignore[list-item]
    if not any(each.spans(change) or change.spans(each) for each in common):
        return gauge.steady_z(change, rest) > CLEAR
    if len(peers) == 1 and change.sign * rest.z < 1:
        return False
    if gauge.steady_z(change, rest) > CLEAR:
        rest = contrast.without([change.group])
    (effect, error), (usual, usual_error) = (gauge.effect(change, x) for x in (mine, rest))
    is_apart = effect - usual > CLEAR * np.hypot(error, usual_error)
    is_double = effect > 2 * usual and change.sign * (mine.difference - 2 * rest.difference) > 0
    return not (is_apart and is_double)


def is_some_groups(gauge: Gauge, change: Change, own: list[Change]) -> bool:
    """Whether it goes away without the groups that have such a change of their own."""
    suspects = {each.group for each in own if change.coincides(each) or change.spans(each)}
    contrast = gauge.contrast(change)
    rest = contrast.without(suspects)
    is_faint = rest.difference / contrast.difference < 1 / 3
    return bool(suspects) and (gauge.steady_z(change, rest) < CLEAR or is_faint)


def without_echoes(gauge: Gauge, changes: list[Change]) -> list[Change]:
    """In one group. A fall brings more of every complaint, and a new complaint a fall."""
    shares = [each for each in changes if each.theme is None]
    themes: list[Change] = []
    ordered = sorted(changes, key=lambda each: (each.side != COMPLAINT, -gauge.z(each)))
    for change in (each for each in ordered if each.theme is not None):
        if any(
            each.theme == change.theme and each.side != change.side and each.coincides(change)
            for each in themes
        ):
            continue
        shift = replace(change.shift, is_rise=not change.is_for_the_worse)
        mood = Change(change.group, None, PRAISE, shift)
        if _follows(gauge, change, mood):
            is_told = any(mood.compares(each.shift) for each in shares)
            shares += [] if is_told else [mood]
        elif _stands_out(gauge, change):
            themes.append(change)
    return [each for each in shares if not _is_explained(gauge, each, themes)] + themes


def _follows(gauge: Gauge, change: Change, mood: Change) -> bool:
    """Whether a theme only kept pace with the reviews on its side.

    An echo is fainter than its cause, so less is asked of a theme that is the clearer.
    """
    positive, clarity = gauge.tallies.positive, gauge.z(mood)
    on_its_side = positive if change.side == PRAISE else gauge.tallies.judged - positive
    without_it = np.maximum(on_its_side - gauge.tallies.said[:, change.theme, change.side], 0)
    errors = CLEAR + 0.5 if clarity > gauge.z(change) else 1
    return clarity > CLEAR and not _outgrows(gauge, change, without_it, errors)


def _stands_out(gauge: Gauge, change: Change) -> bool:
    """Where reviews grow longer, every theme grows with them, and one must do far more."""
    others = np.delete(gauge.tallies.said[:, :, change.side], change.theme or 0, axis=1)
    if others.any(axis=0).sum() < _MANY_THEMES:
        return True
    yardstick = others.sum(axis=1)
    plain, _ = gauge.effect(change, _against(gauge, change, gauge.tallies.reviews))
    beside_others, _ = gauge.effect(change, _against(gauge, change, yardstick))
    is_in_doubt = plain - beside_others > np.log(MIN_RATIO) and beside_others < np.log(_FAR_MORE)
    return _outgrows(gauge, change, yardstick, errors=CLEAR + 1.5 if is_in_doubt else 2)


def _outgrows(gauge: Gauge, change: Change, yardstick: NDArray, errors: float) -> bool:
    """Whether a theme moved clearly more than another count did."""
    effect, error = gauge.effect(change, _against(gauge, change, yardstick))
    return effect > max(np.log(_OWN_RATIO), errors * error)


def _against(gauge: Gauge, change: Change, yardstick: NDArray) -> Contrast:
    own = gauge.tallies.said[:, change.theme, change.side]
    return gauge.own_contrast(change, yardstick + own)


def _is_explained(gauge: Gauge, share: Change, themes: list[Change]) -> bool:
    """Whether one theme that moved with the share accounts for about half of its move."""
    moves = (
        gauge.own_contrast(replace(each, shift=share.shift)).difference * each.sign
        for each in themes
        if each.coincides(share) or each.spans(share)
    )
    return max(moves, default=0) >= 0.45 * abs(gauge.own_contrast(share).difference)
