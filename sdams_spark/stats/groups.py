"""How a domain's groups stand against each other, and which complaints set each apart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from sdams_spark.reviews.groups import UNNAMED
from sdams_spark.stats.counts import COMPLAINT, PRAISE, Contrast, Counts, log_likelihood
from sdams_spark.stats.noise import noise_of

MIN_RANKED = 20
"""A group with fewer reviews is listed, but gets no place."""
BETTER, WORSE, NO_GAP = "better", "worse", "no clear gap"
TOO_FEW, NOT_A_GROUP = "too few reviews", "not ranked"
_FALSE_VERDICTS, _REASONS, _MIN_REASON_RATIO, _LIKELY_REASON = 0.05, 3, 1.25, 2.3


@dataclass(frozen=True)
class Standing:
    place: int | None
    verdict: str
    reasons: list[tuple[int, int]]
    """Themes, each with a side, that are clearly commoner here than in the other groups."""


def standings(counts: Counts) -> list[Standing]:
    """For each group. Places go by shares that are shrunk towards the mean (empirical Bayes)."""
    k, n = map(counts.by_group, (counts.distinct.positive, counts.distinct.judged))
    is_named = ~np.isin(counts.groups, UNNAMED)
    ranked = np.flatnonzero(is_named & (n >= MIN_RANKED))
    found = [Standing(None, TOO_FEW if each else NOT_A_GROUP, []) for each in is_named]
    if not len(ranked):
        return found
    dispersion = _dispersion(counts)
    z = _signed_root(k[ranked], n[ranked], k.sum(), n.sum()) / np.sqrt(dispersion[ranked])
    positive, judged = map(counts.by_group, (counts.rows.positive, counts.rows.judged))
    mean = positive.sum() / judged.sum()
    gaps, variances = positive[ranked] / judged[ranked] - mean, mean * (1 - mean) / n[ranked]
    # The test counts no copies. The share that is shown beside its verdict must bear it out.
    is_sure = _discoveries(z) & (np.sign(z) * gaps > 0)
    reasons = _reasons(counts, ranked, dispersion, is_sure)
    between_groups = max(np.mean(gaps**2 - variances), 1e-4)
    shrunk = gaps * between_groups / (between_groups + variances)
    for place, at in enumerate(np.argsort(-shrunk, kind="stable"), 1):
        group, verdict = ranked[at], BETTER if z[at] > 0 else WORSE
        if not is_sure[at] or _is_only_timing(counts, group, z[at]):
            verdict = NO_GAP
        side = PRAISE if verdict == BETTER else COMPLAINT
        themes = np.argsort(-reasons[at, :, side], kind="stable")[:_REASONS]
        own = [(int(theme), side) for theme in themes if reasons[at, theme, side] > 0]
        found[group] = Standing(place, verdict, own)
    return found


def _dispersion(counts: Counts) -> NDArray:
    """For each group, how many times the binomial's variance its counts have."""
    n = counts.distinct.reviews.astype(float)
    in_a_period = counts.by_group(n**2, counts.dated) / np.maximum(counts.by_group(n), 1)
    rate = counts.distinct.positive.sum() / max(counts.distinct.judged.sum(), 1)
    return noise_of(counts).inflation(in_a_period, rate)


def _is_only_timing(counts: Counts, group: int, z: float) -> bool:
    """Whether the gap goes when the group is compared with the others in the same periods."""
    tallies = (counts.distinct.positive, counts.distinct.judged)
    own, everyone = ([counts.by_period(x, each) for x in tallies] for each in (group, None))
    contrast = Contrast(*own, *np.subtract(everyone, own))
    pooled = contrast.pooled()
    can_tell = contrast.weights.sum() > pooled.weights.sum() / 4 > 0
    return can_tell and contrast.z * np.sign(z) < min(2, abs(pooled.z) / 2)


def _reasons(counts: Counts, groups: NDArray, dispersion: NDArray, differs: NDArray) -> NDArray:
    """(groups, themes, SIDES): by how much a theme is commoner than elsewhere, if clearly so."""
    said, reviews = map(counts.by_group, (counts.distinct.said, counts.distinct.reviews))
    k, n, K, N = said[groups], reviews[groups, None, None], said.sum(axis=0), reviews.sum()
    z = _signed_root(k, n, K, N) / np.sqrt(dispersion[groups, None, None])
    rate, usual = k / n, (K - k) / np.maximum(N - n, 1)
    # If a group is already known to differ, less evidence is needed to name the theme.
    is_sure = _discoveries(z) | (differs[:, None, None] & (z > _LIKELY_REASON))
    is_clear = is_sure & (rate > _MIN_REASON_RATIO * usual) & (k >= 3)
    return np.where(is_clear, rate - usual, 0)


def _signed_root(k: NDArray, n: NDArray, K: NDArray, N: NDArray) -> NDArray:
    """The likelihood-ratio test of k in n against the rest of K in N, as a normal deviate."""
    gain = log_likelihood(k, n) + log_likelihood(K - k, N - n) - log_likelihood(K, N)
    return np.sign(k / n - K / N) * np.sqrt(np.maximum(gain, 0))


def _discoveries(z: NDArray) -> NDArray[np.bool_]:
    """Two-sided, by Benjamini and Hochberg's procedure."""
    adjusted = false_discovery_control(2 * ndtr(-np.abs(z)), axis=None) if z.size else z
    return np.reshape(adjusted, z.shape) <= _FALSE_VERDICTS
