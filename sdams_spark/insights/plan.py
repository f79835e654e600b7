"""What the executors need to know of a domain before they read it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from sdams_spark.common.errors import InputError
from sdams_spark.reading.mentions import other_names, shown_themes
from sdams_spark.reviews.groups import EVERYONE
from sdams_spark.reviews.periods import PERIODS, first_day, fitting_period
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.sections import Period
from sdams_spark.themes.model import Theme

MAX_CELLS = 200_000
MAX_SAMPLED, MAX_SAMPLED_BYTES = 50_000, 50_000_000
"""In all domains together. Small groups and rare ratings can each add up to half as much again."""
_BULK, _LEAST_GAP_DAYS = (0.05, 0.95), 90


@dataclass(frozen=True)
class Plan:
    domain: str
    groups: list[str]
    period: Period
    periods: list[date]
    stray_days: list[date]
    """Dates so far from the rest that their reviews count as undated."""
    languages: list[str]
    themes: list[str]
    others: list[str]
    """The found themes within "Other", which are numbered after the themes and what fits none."""
    headings: dict[str, list[int]]
    """The numbers of the themes under each."""
    sampled: float
    sampled_if_rated: float
    sampled_in_group: NDArray

    @property
    def subjects(self) -> list[list[int]]:
        """What is counted, as numbers: each theme, what fits none, the others, and each heading."""
        singles = range(len(self.themes) + 1 + len(self.others))
        return [*([each] for each in singles), *self.headings.values()]

    def chances(self, group: NDArray, is_rated: NDArray) -> NDArray:
        """A review is sampled if its draw is below its chance."""
        usual = np.where(is_rated, self.sampled_if_rated, self.sampled)
        return np.clip(usual, self.sampled_in_group[group], 1)


def make_plans(survey: Survey, models: RunModels, given_period: Period | None) -> list[Plan]:
    days = {name: usual_days(own.days) for name, own in survey.domains.items()}
    period, plans = _choose_period(survey, days, given_period), []
    for name, own in survey.domains.items():
        sizes = own.groups.sizes or {EVERYONE: own.reviews}
        room = min(MAX_SAMPLED, MAX_SAMPLED_BYTES * own.reviews / own.text_bytes) / len(days)
        themes = shown_themes(models, name)
        plan = Plan(
            domain=name,
            groups=list(sizes),
            period=period,
            periods=sorted({first_day(day, period) for day in days[name]}),
            stray_days=sorted(own.days.keys() - days[name].keys()),
            languages=list(models.languages(name)),
            themes=[theme.name for theme in themes],
            others=other_names(models, name),
            headings=_headings(themes),
            sampled=room / own.reviews,
            sampled_if_rated=max(room / own.reviews, room / 2 / max(own.rated, 1)),
            sampled_in_group=room / 2 / len(sizes) / np.array(list(sizes.values())),
        )
        plans.append(plan)
    return plans


def _headings(themes: Sequence[Theme]) -> dict[str, list[int]]:
    """Wishes are shown apart. A theme that is itself a parent stands under its own name."""
    parents, found = {theme.parent for theme in themes}, defaultdict(list)
    for number, theme in enumerate(themes):
        if theme.kind != "wish" and (theme.parent or theme.name in parents):
            found[theme.parent or theme.name].append(number)
    return dict(found)


def usual_days(reviews: Mapping[date, int]) -> dict[date, int]:
    """Drops stray dates: those cut off by a gap longer than the span that most reviews cover."""
    if not (days := sorted(reviews)):
        return {}
    ordinals, weights = [day.toordinal() for day in days], [reviews[day] for day in days]
    early, late = np.quantile(ordinals, _BULK, weights=weights, method="inverted_cdf")
    run = np.cumsum(np.diff(ordinals, prepend=0) > max(late - early, _LEAST_GAP_DAYS))
    bulk = run[ordinals.index(early)]
    return {day: reviews[day] for day, own in zip(days, run, strict=True) if own == bulk}


def _choose_period(
    survey: Survey, days: Mapping[str, Mapping[date, int]], given: Period | None
) -> Period:
    """By default the one that suits the largest domain, or longer if there are too many cells."""

    def cells(domain: str, period: Period) -> int:
        own, periods = survey.domains[domain], {first_day(day, period) for day in days[domain]}
        return min(own.reviews, len(periods) * max(len(own.groups.sizes), 1))

    largest = max(days.values(), key=lambda each: sum(each.values()))
    for period in [given] if given else PERIODS[PERIODS.index(fitting_period(largest)) :]:
        if sum(cells(domain, period) for domain in days) <= MAX_CELLS:
            return period
    raise InputError(
        f"The reviews fall into more than {MAX_CELLS:,} pairs of a group and a period. "
        "Choose a longer --period, or lower insights.max_groups."
    )
