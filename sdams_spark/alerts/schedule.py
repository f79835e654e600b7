"""Which periods are judged, which are needed for that, and how much of each is read."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from datetime import date, timedelta

from sdams_spark.reviews.periods import first_day, next_period, period_name
from sdams_spark.settings.sections import AlertPeriod, AlertsSettings

HISTORY: dict[AlertPeriod, int] = {"day": 56, "week": 26, "month": 12}
"""How many periods come before the judged one in its window."""
REMEMBERED_PERIODS = 6
"""This many periods before the judged one are judged again, to know which alerts were sent."""
USUAL_REVIEWS = 20
"""A period with fewer reviews than this gets a note that they can show little."""
_HISTORY_SAMPLE = 2
"""All the periods of a history together are sampled to this many times `max_reviews`."""
_FEWEST_PERIODS, _FEWEST_REVIEWS, _WEEK = 2, 50, 7
_STRAY_SHARE = 0.01


def window_start(day: date, period: AlertPeriod) -> date:
    """The first day that is needed to judge the period which holds this one."""
    return next_period(first_day(day, period), period, -HISTORY[period] - REMEMBERED_PERIODS)


def last_day(days: Mapping[date, int]) -> date:
    """The last day with reviews, but for a few far in the future, which are mistakes."""
    ordered, soon = sorted(days), date.today() + timedelta(_WEEK)
    few = max(_STRAY_SHARE * sum(days.values()), 1)
    for at, day in enumerate(ordered[1:], 1):
        is_apart = day > soon and (day - ordered[at - 1]).days > _WEEK
        if is_apart and sum(days[each] for each in ordered[at:]) <= few:
            return ordered[at - 1]
    return ordered[-1]


class Schedule:
    """One domain's periods, from its reviews on each day. A period is known by its first day."""

    def __init__(self, days: Mapping[date, int], settings: AlertsSettings) -> None:
        self.days, self.settings, self.volumes = days, settings, Counter[date]()
        for day, reviews in days.items():
            self.volumes[first_day(day, settings.period)] += reviews

    def asked(self, as_of: date) -> list[date]:
        """The period that holds `as_of`, and in a replay those before it."""
        since, period = self.settings.since, self.settings.period
        periods = [first_day(as_of, period)]
        start = max(first_day(since, period), min(self.volumes, default=as_of)) if since else as_of
        while periods[-1] > start:
            periods.append(next_period(periods[-1], period, -1))
        return periods[::-1]

    def window(self, judged: date) -> list[date]:
        """By age, so the judged period comes first."""
        period = self.settings.period
        return [next_period(judged, period, -age) for age in range(HISTORY[period] + 1)]

    def remembered(self, judged: date) -> list[date]:
        """The latest first."""
        return self.window(judged)[1 : REMEMBERED_PERIODS + 1]

    def sampled(self, judged: date) -> dict[date, float]:
        """The share of each period's reviews that testing this one uses."""
        most = self.settings.max_reviews
        periods = [each for each in self.window(judged) if self.volumes[each]]
        cap = min(most, _HISTORY_SAMPLE * most / max(len(periods), 1))
        return {e: min((most if e == judged else cap) / self.volumes[e], 1) for e in periods}

    def needed(self, judged: Collection[date]) -> dict[date, tuple[float, bool]]:
        """For each period needed to judge these: the share of it to read, and if it is tested."""
        tested = {each for period in judged for each in (period, *self.remembered(period))}
        shares: dict[date, float] = {}
        for sample in map(self.sampled, tested):
            shares |= {each: max(share, shares.get(each, 0)) for each, share in sample.items()}
        return {each: (float(share), each in tested) for each, share in shares.items()}

    def can_judge(self, period: date) -> bool:
        earlier = self._earlier(period)
        has_history = len(earlier) >= _FEWEST_PERIODS and sum(earlier) >= _FEWEST_REVIEWS
        return has_history and self.volumes[period] > 0

    def notes(self, asked: list[date]) -> Iterator[str]:
        """Why silence about these periods does not mean that all is well."""
        unit, last = self.settings.period, asked[-1]
        if empty := [each for each in asked if not self.volumes[each]]:
            yield f"There are no reviews for {self._named(empty)}."
        if early := [each for each in asked if self.volumes[each] and not self.can_judge(each)]:
            yield (
                f"There is too little history to judge {self._named(early)}. It takes "
                f"{_FEWEST_REVIEWS} reviews in {_FEWEST_PERIODS} or more of the "
                f"{HISTORY[unit]} {unit}s before."
            )
        if self.can_judge(last) and (periods := len(self._earlier(last))) < _WEEK:
            weekdays = ", and weekdays cannot be allowed for" * (unit == "day")
            yield f"The history is only {periods} {unit}s, so small rises are missed{weekdays}."
        if self.can_judge(last) and (reviews := self.volumes[last]) < USUAL_REVIEWS:
            yield f"With only {reviews} in {self._named([last])}, the reviews can show little."
        if large := [each for each in asked if self.volumes[each] > self.settings.max_reviews]:
            yield (
                f"The figures for {self._named(large)} are estimates from "
                f"{self.settings.max_reviews:,} reviews (alerts.max_reviews)."
            )

    def _earlier(self, judged: date) -> list[int]:
        return [self.volumes[each] for each in self.window(judged)[1:] if self.volumes[each]]

    def _named(self, periods: list[date]) -> str:
        unit, more = self.settings.period, len(periods) - 1
        earlier = f" and {more:,} earlier {unit}{'s' * (more > 1)}" if more else ""
        return period_name(periods[-1], unit) + earlier
