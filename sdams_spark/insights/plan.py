"""What the executors need to know of a domain before they read it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.reviews.periods import first_day
from sdams_spark.reviews.survey import DomainSurvey
from sdams_spark.settings.insights import Period

MAX_SAMPLED, MAX_SAMPLED_BYTES = 50_000, 50_000_000
"""In all domains together. Small groups and rare ratings can each add up to half as much again."""
_MOSTLY_RATED = 0.9


@dataclass(frozen=True)
class Plan:
    groups: list[str]
    periods: list[date]
    themes: list[str]
    goes_by_ratings: bool
    """Whether ratings, and not the model's labels, show what changed and which groups differ."""
    sampled: float
    sampled_if_rated: float
    sampled_in_group: NDArray
    """These are chances. A review is sampled if its draw is below any that apply to it."""

    @classmethod
    def of(cls, found: DomainSurvey, period: Period, themes: list[str], domains: int) -> "Plan":
        sizes = found.groups.sizes or {EVERYONE: found.reviews}
        room = min(MAX_SAMPLED, MAX_SAMPLED_BYTES * found.reviews / found.text_bytes) / domains
        return cls(
            groups=list(sizes),
            periods=sorted({first_day(day, period) for day in found.days}),
            themes=themes,
            goes_by_ratings=found.rated >= _MOSTLY_RATED * found.reviews,
            sampled=room / found.reviews,
            sampled_if_rated=max(room / found.reviews, room / 2 / max(found.rated, 1)),
            sampled_in_group=room / 2 / len(sizes) / np.array(list(sizes.values())),
        )
