"""The spans of time to which a reader can narrow the page."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any

from sdams_spark.reviews.periods import PERIODS, first_day, next_period, period_name
from sdams_spark.settings.insights import Period

_LATEST: dict[Period, tuple[int, ...]] = {
    "day": (7,),
    "week": (4,),
    "month": (3, 12),
    "quarter": (4,),
}


class Spans:
    """The first is the whole time. It has one more period than there are, for undated reviews."""

    def __init__(self, periods: Sequence[date], period: Period) -> None:
        self.periods, self.period = periods, period
        self.all: list[dict[str, Any]] = [{"key": "", "first": 0, "stop": len(periods) + 1}]
        self._numbers: dict[range, int] = {}
        lengths = PERIODS[PERIODS.index(period) :] if period != "week" else [period]
        levels = [{"period": each, "spans": self._level(each)} for each in lengths]
        self.levels = [each for each in levels if len(each["spans"]) > 1]
        starts = (
            next_period(day, period, 1 - count)
            for day in periods[-1:]
            for count in _LATEST.get(period, ())
        )
        firsts = {sum(day < start for day in periods) for start in starts} - {0, len(periods) - 1}
        self.latest = [self._number(range(first, len(periods))) for first in sorted(firsts)[::-1]]
        self._offered = len(self.all)

    @property
    def changed(self) -> list[int]:
        """The spans that only `key` has asked for, the latest first."""
        return sorted(range(self._offered, len(self.all)), key=lambda at: -self.all[at]["first"])

    def key(self, periods: range) -> str:
        """What the address calls these periods. It holds on a later night's page too."""
        return self.all[self._number(periods)]["key"]

    def name(self, periods: range) -> str:
        first, last = (
            period_name(self.periods[at], self.period) for at in (periods[0], periods[-1])
        )
        return first if first == last else f"{first} to {last}"

    def _number(self, periods: range) -> int:
        if periods not in self._numbers:
            key = f"{self.periods[periods[0]]}_{self.periods[periods[-1]]}"
            self._add(periods, key, self.name(periods))
        return self._numbers[periods]

    def _level(self, length: Period) -> list[int]:
        numbers = []
        for day, own in groupby(enumerate(self.periods), lambda each: first_day(each[1], length)):
            places, name = [at for at, _ in own], period_name(day, length)
            tick = {"month": f"{day:%b %Y}", "quarter": name, "year": name}.get(
                length, f"{day.day} {day:%b %y}"
            )
            periods = range(places[0], places[-1] + 1)
            numbers.append(self._add(periods, f"{length}-{day}", name, day=str(day), tick=tick))
        return numbers

    def _add(self, periods: range, key: str, name: str, **more: str) -> int:
        self._numbers.setdefault(periods, len(self.all))
        self.all.append(
            {"key": key, "name": name, "first": periods.start, "stop": periods.stop} | more
        )
        return len(self.all) - 1
