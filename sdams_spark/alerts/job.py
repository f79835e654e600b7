"""The `alerts` job. It keeps no state: what it tells follows from the input and the run alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from statistics import median
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.judge import Judge
from sdams_spark.alerts.partitions import Pruning
from sdams_spark.alerts.sample import collect_signs
from sdams_spark.alerts.schedule import (
    REMEMBERED_PERIODS,
    USUAL_REVIEWS,
    Schedule,
    last_day,
    window_start,
)
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import spark_step
from sdams_spark.reviews.periods import first_day
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey, survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.alerts import AlertPeriod
from sdams_spark.settings.job import Settings
from sdams_spark.settings.score import ScoreSettings

_MAX_GROUPS = 5000
"""Many, since a group that matters today, such as a new version, may be small overall."""
_HELD_AT_ONCE = 10
"""The driver holds the signs of so many times `max_reviews`, and then reads on."""
_FEWEST_DATED = 0.1

Batch = dict[str, list[date]]
"""The periods to judge in each domain."""


@dataclass(frozen=True)
class Findings:
    alerts: list[Alert]
    notes: list[str]
    """What could not be judged, or only roughly."""
    judged: list[date]


def find_alerts(
    open_readings: Callable[[Pruning], Sequence[Reading]], models: RunModels, settings: Settings
) -> Findings:
    """`open_readings` may leave out the files that the pruning does not keep."""
    chosen = settings.alerts
    if not chosen.date_column:
        raise InputError("Alerts need dates. Name their column with --date-column.")

    def surveyed(as_of: date | None) -> tuple[Survey, Pruning]:
        pruning = Pruning(chosen.date_column or "", chosen.period, chosen.since, as_of)
        readings = [pruning.rows(reading) for reading in open_readings(pruning)]
        with spark_step("Counting each day's reviews"):
            limits = (_MAX_GROUPS, settings.limits.max_domains)
            return survey(readings, chosen.by, chosen.date_column, *limits), pruning

    found, pruning = surveyed(chosen.as_of)
    days = sum((own.days for own in found.domains.values()), Counter())
    if days.total() <= _FEWEST_DATED * sum(own.reviews for own in found.domains.values()):
        raise InputError(f"Only {days.total():,} of the reviews have a date. Check --date-column.")
    as_of = chosen.as_of or last_day(days)
    if chosen.since and first_day(chosen.since, chosen.period) > as_of:
        raise InputError(f"--since is {chosen.since}, after the last day to judge, {as_of}.")
    if pruning.has_dropped(window_start(chosen.since or as_of, chosen.period)):
        found, _ = surveyed(as_of)  # The newest partition was later than any of its reviews.

    schedules = {name: Schedule(own.days, chosen) for name, own in found.domains.items()}
    asked = {name: schedule.asked(as_of) for name, schedule in schedules.items()}
    notes = [f"{name}: {note}" for name in asked for note in schedules[name].notes(asked[name])]
    notes += [
        f"{name}: Its model has no themes, so none are watched. `sdams train` finds them."
        for name in asked
        if not models.stored(name).themes
    ]
    judged = {each for name in asked for each in asked[name] if schedules[name].can_judge(each)}
    return Findings(_judge(found, models, settings, schedules, asked), notes, sorted(judged))


def latest_alerts(found: Survey, models: RunModels, settings: Settings) -> list[Alert]:
    """Of each domain's last few periods, newest first. Thin reviews get longer periods."""
    schedules, asked = {}, {}
    for name, own in found.domains.items():
        for period in get_args(AlertPeriod) if own.days else ():
            schedule = Schedule(own.days, settings.alerts.model_copy(update={"period": period}))
            window = schedule.window(first_day(last_day(own.days), period))
            volumes = [schedule.volumes[each] for each in window if each >= min(schedule.volumes)]
            if median(volumes) >= USUAL_REVIEWS:
                schedules[name], asked[name] = schedule, window[:REMEMBERED_PERIODS]
                break
    alerts = _judge(found, models, settings, schedules, asked, nullcontext)  # One bar at a time.
    return sorted(alerts, key=lambda alert: alert.period, reverse=True)


def _judge(
    found: Survey,
    models: RunModels,
    settings: Settings,
    schedules: Mapping[str, Schedule],
    asked: Batch,
    step: Callable[[str], AbstractContextManager] = spark_step,
) -> list[Alert]:
    plain = ScoreSettings(use_global_model=models.settings.use_global_model)
    models, alerts = replace(models, settings=plain).only(found.domains), []
    for batch in _batches(schedules, asked, _HELD_AT_ONCE * settings.alerts.max_reviews):
        days = [
            {"domain": name, "day": day, "share": share, "is_judged": is_judged}
            for name, periods in batch.items()
            for day, share, is_judged in schedules[name].needed(periods)
        ]
        with step("Looking for what is new or rising"):
            reviews = collect_signs(
                found.reviews, models, pa.Table.from_pylist(days), settings.seed
            )
        for name, periods in batch.items():
            judge = Judge(models, name, schedules[name], reviews.filter(pc.field("domain") == name))
            alerts += [alert for period in periods for alert in judge.alerts(period)]
    return sorted(alerts, key=lambda alert: alert.period)


def _batches(schedules: Mapping[str, Schedule], asked: Batch, limit: int) -> Iterator[Batch]:
    """All that can be judged, in parts that each read about `limit` reviews at most."""
    batch: Batch = {}
    sizes: dict[tuple[str, date], float] = {}
    for name, schedule in schedules.items():
        for period in filter(schedule.can_judge, asked[name]):
            own = {(name, p): s * schedule.volumes[p] for p, s in schedule.sampled(period).items()}
            sizes |= {key: max(size, sizes.get(key, 0)) for key, size in own.items()}
            if batch and sum(sizes.values()) > limit:
                yield batch
                batch, sizes = {}, own
            batch.setdefault(name, []).append(period)
    if batch:
        yield batch
