"""The `alerts` job. It keeps no state: what it tells follows from the input and the run alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from statistics import median
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.features import FEATURES, read_features
from sdams_spark.alerts.judge import Judge
from sdams_spark.alerts.partitions import Pruning
from sdams_spark.alerts.schedule import USUAL_REVIEWS, Schedule, last_day, window_start
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import spark_step
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.reviews.periods import first_day
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey, survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import AlertPeriod, ScoreSettings
from sdams_spark.spark.sampling import draw
from sdams_spark.text.copies import MIN_COPY_BYTES

_MAX_GROUPS = 5000
"""Many, since a group that matters today, such as a new version, may be small overall."""
_HELD_AT_ONCE = 12
"""The driver holds the features of this many times `max_reviews` reviews at once."""
_FEWEST_DATED, _PERIODS_ON_A_PAGE = 0.1, 3
_SAMPLED = pa.schema(
    {"domain": pa.string(), "day": pa.date32(), "group": pa.string()}
    | {"copies": pa.int64(), "draw": pa.float64()}
)
_READ = pa.unify_schemas([_SAMPLED, FEATURES])

Batch = dict[str, list[date]]
"""The periods to judge in each domain."""


@dataclass(frozen=True)
class Findings:
    alerts: list[Alert]
    notes: list[str]
    """What could not be judged, or only roughly, and what is still high."""
    judged: list[date]


def find_alerts(
    open_readings: Callable[[Pruning], Sequence[Reading]], models: RunModels, settings: Settings
) -> Findings:
    """`open_readings` may leave out the files that the pruning does not keep."""
    chosen = settings.alerts
    if not chosen.date_column:
        raise InputError("Alerts need dates. Name their column with --date-column.")

    def surveyed(as_of: date | None) -> tuple[Survey, Pruning]:
        pruning = Pruning(chosen.date_column or "", chosen.period, chosen.since or as_of)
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
    if window_start(chosen.since or as_of, chosen.period) < pruning.start:
        found, _ = surveyed(as_of)  # The newest partition was later than any of its reviews.

    schedules = {name: Schedule(own.days, chosen) for name, own in found.domains.items()}
    asked = {name: schedule.asked(as_of) for name, schedule in schedules.items()}
    notes = [f"{name}: {note}" for name in asked for note in schedules[name].notes(asked[name])]
    no_themes = "Its model has no themes, so none are watched. `sdams train` finds them."
    notes += [f"{name}: {no_themes}" for name in asked if not models.stored(name).themes]
    judged = {each for name in asked for each in asked[name] if schedules[name].can_judge(each)}
    alerts = []
    for judge, period in _judges(found, models, settings, schedules, asked, spark_step):
        alerts += judge.alerts(period)
        if period == asked[judge.domain][-1]:
            notes += [f"{judge.domain}: {each}" for each in judge.ongoing(period)]
    return Findings(sorted(alerts, key=lambda alert: alert.period), notes, sorted(judged))


def latest_alerts(found: Survey, models: RunModels, settings: Settings) -> list[Alert]:
    """Alerts of the last few periods, newest first. A domain with few reviews gets longer ones."""
    schedules, asked = {}, {}
    for name, own in found.domains.items():
        for period in get_args(AlertPeriod) if own.days else ():
            schedule = Schedule(own.days, settings.alerts.model_copy(update={"period": period}))
            window = schedule.window(first_day(last_day(own.days), period))
            volumes = [schedule.volumes[each] for each in window if each >= min(schedule.volumes)]
            if median(volumes) >= USUAL_REVIEWS:
                schedules[name], asked[name] = schedule, window[:_PERIODS_ON_A_PAGE]
                break
    judges = _judges(found, models, settings, schedules, asked, nullcontext)  # One bar at a time.
    alerts = [alert for judge, period in judges for alert in judge.alerts(period)]
    return sorted(alerts, key=lambda alert: alert.period, reverse=True)


def _judges(
    found: Survey,
    models: RunModels,
    settings: Settings,
    schedules: Mapping[str, Schedule],
    asked: Batch,
    step: Callable[[str], AbstractContextManager],
) -> Iterator[tuple[Judge, date]]:
    """Each period that can be judged, with a judge that has the reviews for it."""
    plain = ScoreSettings(use_global_model=models.settings.use_global_model)
    models = replace(models, settings=plain).only(found.domains)
    for batch in _batches(schedules, asked, _HELD_AT_ONCE * settings.alerts.max_reviews):
        days = []
        for name, periods in batch.items():
            schedule, needed = schedules[name], schedules[name].needed(periods)
            for day in schedule.days:
                if wanted := needed.get(first_day(day, schedule.settings.period)):
                    days.append({"domain": name, "day": day, "share": wanted[0], "keep": wanted[1]})
        with step("Looking for what is new or rising"):
            reviews = _collect(found.reviews, models, pa.Table.from_pylist(days), settings.seed)
        for name, periods in batch.items():
            own = reviews.filter(pc.field("domain") == name)
            judge = Judge(models, name, schedules[name], own, masks=not settings.show_personal_data)
            yield from ((judge, period) for period in periods)


def _batches(schedules: Mapping[str, Schedule], asked: Batch, limit: int) -> Iterator[Batch]:
    """All that can be judged, in parts that each read about `limit` reviews at most."""
    batch: Batch = {}
    sizes: dict[tuple[str, date], float] = {}
    for name, schedule in schedules.items():
        for period in filter(schedule.can_judge, asked[name]):
            needed = schedule.needed([period]).items()
            own = {(name, each): share * schedule.volumes[each] for each, (share, _) in needed}
            sizes |= {key: max(size, sizes.get(key, 0)) for key, size in own.items()}
            if batch and sum(sizes.values()) > limit:
                yield batch
                batch, sizes = {}, own
            batch.setdefault(name, []).append(period)
    if batch:
        yield batch


def _collect(reviews: DataFrame, models: RunModels, days: pa.Table, seed: int) -> pa.Table:
    """A sample as a `Judge` takes it. `days` has each one's share, and whether to keep its text.

    A short text's rows are counted first, since to draw "Good" or not would sway the whole day.
    """
    wanted = F.broadcast(reviews.sparkSession.createDataFrame(days))
    drawn = reviews.join(wanted, ["domain", "day"])
    drawn = drawn.withColumn("draw", draw("text", "day", "group", seed=seed))
    is_short = F.octet_length("text") < MIN_COPY_BYTES
    rows = (
        drawn.where(is_short | (F.col("draw") < F.col("share")))
        .groupBy("domain", "day", "group", "text", "draw", "share", "keep")
        .agg(F.count("*").alias("copies"))
        .where(F.col("draw") < F.col("copies") * F.col("share"))
    )
    read = rows.mapInArrow(partial(_read, models), from_arrow_schema(_READ))
    return read.toArrow().sort_by("draw")


def _read(models: RunModels, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for domain in pc.unique(batch["domain"]).to_pylist():
            own = batch.filter(pc.equal(batch["domain"], domain))
            read = read_reviews(models, domain, own["text"])
            texts, *features = read_features(models, domain, read).columns
            columns = [*own.select(_SAMPLED.names).columns, pc.if_else(own["keep"], texts, None)]
            has_text = pc.not_equal(pc.utf8_trim_whitespace(texts), "")
            yield from pa.table(columns + features, schema=_READ).filter(has_text).to_batches()
