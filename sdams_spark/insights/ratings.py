"""What the named ratings say of each review, and the measure in which impact is told."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import NamedTuple

from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey
from sdams_spark.tables.labels import NEGATIVE, NEUTRAL, POSITIVE, rating_of


class Measure(NamedTuple):
    """An outcome of 0 is `lowest` on this scale, and one of 1 is `highest`."""

    name: str
    lowest: float
    highest: float

    @property
    def width(self) -> float:
        return self.highest - self.lowest


POSITIVE_SHARE = Measure("positive share", 0, 1)
NET_PROMOTER = Measure("Net Promoter score", -100, 100)
_BY_CLASS = {POSITIVE: 1.0, NEUTRAL: 0.5, NEGATIVE: 0.0}


class Rating(NamedTuple):
    """Each is not a number if the review has no rating."""

    is_positive: float = nan
    outcome: float = nan


@dataclass(frozen=True)
class Ratings:
    measure: Measure
    by_value: list[dict[str, Rating]]
    """For each reading."""

    @classmethod
    def of(cls, survey: Survey) -> "Ratings":
        """Inputs that are rated on different scales have only the positive share in common."""
        measures = {_measure(each) for each in survey.readings if each.columns.label is not None}
        measure = measures.pop() if len(measures) == 1 else POSITIVE_SHARE
        pairs = zip(survey.readings, survey.classes, strict=True)
        return cls(measure, [_ratings(reading, classes, measure) for reading, classes in pairs])


def _measure(reading: Reading) -> Measure:
    if reading.source.positive or not reading.columns.is_rating:
        return POSITIVE_SHARE
    if reading.source.net_promoter:
        return NET_PROMOTER
    return Measure("average rating", *reading.source.rating_scale)


def _ratings(reading: Reading, classes: Mapping[str, str], measure: Measure) -> dict[str, Rating]:
    has_numbers, found = _measure(reading) != POSITIVE_SHARE, {}
    for value, kind in classes.items():
        number = rating_of(value, reading.source) if has_numbers else None
        if number is None and kind not in (POSITIVE, NEGATIVE):
            continue
        outcome = is_positive = float(kind == POSITIVE)
        if measure == NET_PROMOTER:
            outcome = _BY_CLASS[kind]
        elif measure != POSITIVE_SHARE and number is not None:
            outcome = (number - measure.lowest) / measure.width
        found[value] = Rating(is_positive, outcome)
    return found
