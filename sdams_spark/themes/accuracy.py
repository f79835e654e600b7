"""How far to trust a count, from random rows that were coded.

An estimate is by prediction-powered inference (Angelopoulos et al. 2023), with power tuning: the
coders' share in the sample, plus a part of how far the model's count of all reviews exceeds its
count of the sample.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, nan
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdams_spark.themes.model import ThemeList, Verdict

_Z = 1.96
_ENOUGH_ROWS, _ENOUGH_F1 = 10, 0.5
"""A theme that fewer coded rows have is too rare to quote, and one with a lower F1 too weak."""
_GOOD_ROWS, _MOST_ROWS = 40, 2000


class Accuracy(NamedTuple):
    """NaN where it is not known. The estimate is of the share that a coder would find."""

    precision: float
    recall: float
    estimate: float
    low: float
    high: float
    coded: int
    """How many of the random rows have it."""
    weakness: Literal["rare", "weak"] | None
    more_rows: int
    """About how many more coded rows would help a weakness."""


@dataclass(frozen=True)
class CodedSample:
    """One domain's random rows."""

    themes: Sequence[Verdict]
    labels: Sequence[Verdict]
    identities: Mapping[str, Collection[str]]
    """For each theme that they measure, the names that the verdicts know it by."""
    coder: str | None
    """The language model that coded them, if no person did."""
    sampled_from: int
    why_no_estimate: str | None = None

    @classmethod
    def of(cls, lists: Sequence[ThemeList]) -> "CodedSample | None":
        """From the lists of a domain's languages."""
        themes = [verdict for each in lists for verdict in each.verdicts]
        labels = [verdict for each in lists for verdict in each.label_verdicts]
        identities: dict[str, set[str]] = {}
        for theme in (theme for each in lists for theme in each.themes if theme.is_taught):
            identities.setdefault(theme.name, set()).add(theme.identity)
        coder = next((each.coder for each in lists if each.coder), None)
        size = max((each.sampled_from for each in lists), default=0)
        return cls(themes, labels, identities, coder, size) if themes or labels else None

    @property
    def ids(self) -> set[str]:
        return {verdict.id for verdict in (*self.themes, *self.labels)}

    @property
    def rows(self) -> int:
        return max(len(self.themes), len(self.labels))

    def theme(self, name: str, plain_share: float) -> Accuracy | None:
        return self._accuracy(self.themes, self.identities.get(name, ()), plain_share)

    def positive(self, plain_share: float) -> Accuracy | None:
        """Among the rows that the model gives a label."""
        judged = [each for each in self.labels if each.predicted != ["neutral"]]
        return self._accuracy(judged, ["positive"], plain_share)

    def _accuracy(
        self, verdicts: Sequence[Verdict], names: Collection[str], plain_share: float
    ) -> Accuracy | None:
        if not verdicts or not names:
            return None
        coded = np.array([not set(each.coded).isdisjoint(names) for each in verdicts])
        predicted = np.array([not set(each.predicted).isdisjoint(names) for each in verdicts])
        right, count = int((coded & predicted).sum()), int(coded.sum())
        precision, recall = (right / n if n else nan for n in (int(predicted.sum()), count))
        estimate = estimate_share(coded, predicted, plain_share)
        if self.why_no_estimate or not count:  # The coders may not have had it on their list.
            estimate = (nan, nan, nan)
        is_weak = 2 * right < _ENOUGH_F1 * (count + predicted.sum())
        weakness: Literal["rare", "weak", None] = "weak" if is_weak else None
        if count < _ENOUGH_ROWS:
            # A fold takes away much of what teaches so rare a theme, and its precision is too low.
            weakness, precision = "rare", nan
        wanted = {"rare": _ENOUGH_ROWS * 1.5, "weak": max(_GOOD_ROWS, 2 * count), None: count}
        more = min(len(coded) * (wanted[weakness] / max(count, 0.5) - 1), _MOST_ROWS)
        return Accuracy(precision, recall, *estimate, count, weakness, 50 * max(ceil(more / 50), 0))


def estimate_share(coded: NDArray, predicted: NDArray, plain: float) -> tuple[float, float, float]:
    """The estimate, and Wilson's 95% interval for a sample of the same variance."""
    coded, predicted = coded.astype(float), predicted.astype(float)
    covariance = np.mean(coded * predicted) - coded.mean() * predicted.mean()
    power = np.clip(covariance / (predicted.var() + 1 / len(coded)), 0, 1)
    residuals = coded - power * predicted
    share = float(np.clip(residuals.mean() + power * plain, 0, 1))
    # One more row's worth of variance on each side, or a few right rows would claim certainty.
    size = len(coded) * (coded.var() + 2 / len(coded)) / (residuals.var() + 2 / len(coded))
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    half = _Z * np.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return share, float(max(centre - half, 0)), float(min(centre + half, 1))
