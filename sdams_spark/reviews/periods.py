"""Days, weeks, months, quarters and years, each known by its first day."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from statistics import median
from typing import get_args

import numpy as np

from sdams_spark.settings.sections import Period

PERIODS: tuple[Period, ...] = get_args(Period)
"""The shortest first."""
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_UP_TO_DAYS: dict[Period, int] = {"day": 21, "week": 120}
_USUAL_REVIEWS, _FEWEST_PERIODS = 30, 4


def first_day(day: date, period: Period) -> date:
    """That of the period which holds the day. A week starts on Monday."""
    if period in _MONTHS:
        return date(day.year, day.month - (day.month - 1) % _MONTHS[period], 1)
    return day - timedelta(day.weekday() if period == "week" else 0)


def next_period(first: date, period: Period, steps: int = 1) -> date:
    if period in _MONTHS:
        years, month = divmod(first.month - 1 + steps * _MONTHS[period], 12)
        return date(first.year + years, month + 1, 1)
    return first + timedelta(steps * (7 if period == "week" else 1))


def period_name(first: date, period: Period) -> str:
    day = f"{first.day} {first:%B} {first.year}"
    return {
        "week": f"the week of {day}",
        "month": f"{first:%B} {first.year}",
        "quarter": f"Q{(first.month + 2) // 3} {first.year}",
        "year": str(first.year),
    }.get(period, day)


def fitting_period(days: Mapping[date, int]) -> Period:
    """Months; a shorter period if the dates span only a few, or a longer one if reviews are few."""
    if not days:
        return "month"
    ordinals, weights = [day.toordinal() for day in days], list(days.values())
    early, late = np.quantile(ordinals, [0.01, 0.99], weights=weights, method="inverted_cdf")
    chosen: Period = next(
        (name for name, most in _UP_TO_DAYS.items() if late - early <= most), "month"
    )

    def volumes(period: Period) -> list[int]:
        sums = Counter[date]()
        for day, reviews in days.items():
            if early <= day.toordinal() <= late:
                sums[first_day(day, period)] += reviews
        return list(sums.values())

    for longer in PERIODS[PERIODS.index(chosen) + 1 :]:
        if median(volumes(chosen)) >= _USUAL_REVIEWS or len(volumes(longer)) < _FEWEST_PERIODS:
            break
        chosen = longer
    return chosen
