"""Which ratings an input has, what they say of each review, and the measure that they are in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import NamedTuple

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey, survey
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.settings.job import Settings
from sdams_spark.tables.columns import names_a_rating
from sdams_spark.tables.labels import (
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    UnclearLabels,
    is_middling,
    rating_of,
)

_RATING_OPTIONS = ("rating_column", "label_column", "rating_scale", "net_promoter", "positive")
_BY_CLASS = {POSITIVE: 1.0, NEUTRAL: 0.5, NEGATIVE: 0.0}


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


class Rating(NamedTuple):
    """Each is NaN if the review has no rating."""

    is_positive: float = nan
    outcome: float = nan


@dataclass(frozen=True)
class Ratings:
    measure: Measure
    by_value: list[dict[str, Rating]]
    """For each reading."""
    columns: list[str]
    why_unused: str = ""
    """Why a column with a usual name was left unread, and which flag would read it."""

    @classmethod
    def of(cls, survey: Survey, why_unused: str = "") -> "Ratings":
        """Inputs that are rated on different scales have only the positive share in common."""
        rated = [each for each in survey.readings if each.columns.label is not None]
        measures = set(map(_measure, rated))
        measure = measures.pop() if len(measures) == 1 else POSITIVE_SHARE
        pairs = zip(survey.readings, survey.classes, strict=True)
        by_value = [_ratings(reading, classes, measure) for reading, classes in pairs]
        return cls(measure, by_value, sorted(set(map(_column, rated))), why_unused)


def survey_with_ratings(readings: Sequence[Reading], settings: Settings) -> tuple[Survey, Ratings]:
    """`readings` have no labels. A column that a flag asks for must give ratings. Of those that
    only have a usual name, the first whose meaning is clear is used."""
    options = settings.insights

    def surveyed(chosen: Sequence[Reading]) -> Survey:
        limits = options.max_groups, settings.limits.max_domains
        return survey(chosen, options.by, options.date_column, *limits)

    if not options.ratings:
        return (found := surveyed(readings)), Ratings.of(found)
    asked = [at for at, each in enumerate(readings) if _is_asked_for(each, settings)]
    named = [
        Reading.of(r.source, r.table, True) if at in asked else r for at, r in enumerate(readings)
    ]
    guessed = [at for at, each in enumerate(named) if each.columns.verdicts and at not in asked]
    doubts = []
    for attempt in range(max((len(named[at].columns.verdicts) for at in guessed), default=0)):
        try:
            found = surveyed(
                [_guess(r, attempt) if at in guessed else r for at, r in enumerate(named)]
            )
            for at in guessed:
                _check_scale(found.readings[at], found.classes[at])
            ratings = Ratings.of(found)
            break
        except UnclearLabels as error:
            doubts.append(str(error))
    else:
        ratings = Ratings.of(found := surveyed(named), " ".join(doubts))

    rated = {named[at].source for at in asked if ratings.by_value[at]}
    if empty := next((named[at] for at in asked if named[at].source not in rated), None):
        raise InputError(
            f"The column {_column(empty)!r} of '{empty.source.path}' holds no rating. "
            "Check --rating-column and --label-column, or give --no-ratings."
        )
    return found, ratings


def _guess(reading: Reading, attempt: int) -> Reading:
    """With one of its columns that have a usual name for a rating or a label."""
    usual = reading.columns.verdicts
    label = usual[min(attempt, len(usual) - 1)]
    is_rating = names_a_rating(reading.table.field_names[label])
    columns = replace(reading.columns, label=label, is_rating=is_rating)
    return replace(reading, columns=columns)


def _is_asked_for(reading: Reading, settings: Settings) -> bool:
    if settings.labeled and not reading.columns.verdicts:
        return False  # In a config file that also trains, the options are meant for other inputs.
    usual = ReadOptions()
    return any(getattr(reading.source, name) != getattr(usual, name) for name in _RATING_OPTIONS)


def _check_scale(reading: Reading, classes: Mapping[str, str]) -> None:
    """Ratings that stop short of the default scale's top may well be on a shorter one."""
    lowest, highest = reading.source.rating_scale
    numbers = {rating_of(value, reading.source) for value in classes} - {None}
    if reading.columns.is_rating and numbers and highest not in numbers:
        name = _column(reading)
        raise UnclearLabels(
            f"No rating in {name!r} of '{reading.source.path}' is a {highest:g}. Give "
            f"--rating-column {name!r} if they run from {lowest:g} to {highest:g}, and else their "
            "--rating-scale."
        )


def _column(reading: Reading) -> str:
    return reading.table.field_names[reading.columns.label or 0]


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
        if number is None and kind not in (POSITIVE, NEGATIVE) and not is_middling(value):
            continue
        outcome = is_positive = float(kind == POSITIVE)
        if measure == NET_PROMOTER:
            outcome = _BY_CLASS.get(kind, 0.5)
        elif measure != POSITIVE_SHARE and number is not None:
            outcome = (number - measure.lowest) / measure.width
        found[value] = Rating(is_positive, outcome)
    return found
