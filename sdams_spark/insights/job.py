"""The `insights` job: from a survey to counts on Spark, and from counts to a page on the driver."""

import pandas as pd
import pyarrow.compute as pc

from sdams_spark.alerts.job import latest_alerts
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log, spark_step
from sdams_spark.insights import tables
from sdams_spark.insights.findings import Findings
from sdams_spark.insights.gathered import Gathered
from sdams_spark.insights.page.content import render_page
from sdams_spark.insights.page.notes import warnings_about
from sdams_spark.insights.page.setting import Setting
from sdams_spark.insights.plan import Plan
from sdams_spark.insights.ratings import Ratings
from sdams_spark.insights.result import TABLES, Insights
from sdams_spark.insights.scan import scan
from sdams_spark.reading.mentions import theme_names
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.periods import PERIODS, first_day, fitting_period
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.insights import Period
from sdams_spark.settings.job import Settings
from sdams_spark.spark.threads import at_once

MAX_CELLS = 200_000


def find_insights(
    survey: Survey, models: RunModels, settings: Settings, is_stored: bool
) -> Insights:
    """`is_stored` says whether the themes are those that `sdams themes` would give."""
    period, ratings = choose_period(survey, settings.insights.period), Ratings.of(survey)
    plans = {
        name: Plan.of(found, period, theme_names(models, name), len(survey.domains))
        for name, found in survey.domains.items()
    }
    size = sum(each.reviews for each in survey.domains.values())
    paths = ", ".join(dict.fromkeys(each.source.path for each in survey.readings))
    with explained_read_failures(paths), spark_step(f"Reading {size:,} reviews"):
        sums, alerts = at_once(
            survey.reviews.sparkSession,
            lambda: scan(survey.reviews, size, plans, models, ratings, settings.seed),
            lambda: latest_alerts(survey, models, settings),
        )

    log.info("Comparing themes, groups and periods")
    findings = []
    for number, (name, plan) in enumerate(plans.items()):
        gathered = Gathered.of(sums.filter(pc.field("domain") == number), plan)
        if gathered.counts.rows.reviews.sum():
            findings.append(
                Findings(name, plan, gathered, ratings.measure, settings.insights.max_topics)
            )
    if not findings:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    setting = Setting(survey, models, settings.insights, period, is_stored, alerts)
    for each in findings:
        for sentence in warnings_about(each, setting):
            log.warning("%s: %s", each.domain, sentence)
    found = {name: _of_all_domains(name, findings) for name in TABLES}
    return Insights(**found, html=render_page(findings, setting))


def choose_period(survey: Survey, given: Period | None) -> Period:
    """By default the one that suits the largest domain, or longer if there are too many cells."""

    def cells(period: Period) -> int:
        return sum(
            min(
                own.reviews,
                len({first_day(day, period) for day in own.days}) * max(len(own.groups.sizes), 1),
            )
            for own in survey.domains.values()
        )

    largest = max(survey.domains.values(), key=lambda each: each.days.total())
    allowed = [given] if given else PERIODS[PERIODS.index(fitting_period(largest.days)) :]
    if chosen := next((period for period in allowed if cells(period) <= MAX_CELLS), None):
        return chosen
    raise InputError(
        f"The reviews fall into more than {MAX_CELLS:,} pairs of a group and a period. "
        "Choose a longer --period, or lower insights.max_groups."
    )


def _of_all_domains(table: str, findings: list[Findings]) -> pd.DataFrame:
    parts = {each.domain: getattr(tables, table)(each) for each in findings}
    return pd.concat(parts, names=["domain"]).reset_index("domain").reset_index(drop=True)
