"""The `insights` job: from a survey to counts on Spark, and from counts to a page on the driver."""

from collections.abc import Mapping

import pandas as pd
import pyarrow.compute as pc

from sdams_spark.alerts.job import latest_alerts
from sdams_spark.common.errors import InputError
from sdams_spark.common.progress import log, spark_step
from sdams_spark.insights import tables
from sdams_spark.insights.findings import Context, Findings
from sdams_spark.insights.page.content import render_page
from sdams_spark.insights.page.notes import warnings_about
from sdams_spark.insights.plan import make_plans
from sdams_spark.insights.ratings import Ratings
from sdams_spark.insights.result import TABLES, Insights
from sdams_spark.insights.scan import scan
from sdams_spark.reviews.failures import explained_read_failures
from sdams_spark.reviews.readings import paths_in
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.spark.threads import at_once
from sdams_spark.themes.accuracy import CodedSample


def find_insights(
    survey: Survey,
    ratings: Ratings,
    models: RunModels,
    settings: Settings,
    coded: Mapping[str, CodedSample],
    is_stored: bool,
) -> Insights:
    """`is_stored` says whether the themes are those that `sdams themes` would give."""
    plans = make_plans(survey, models, settings.insights.period)
    size = sum(each.reviews for each in survey.domains.values())
    with (
        explained_read_failures(paths_in(survey.readings)),
        spark_step(f"Reading {size:,} reviews"),
    ):
        sums, alerts = at_once(
            survey.reviews.sparkSession,
            lambda: scan(survey, plans, models, ratings, settings.seed),
            lambda: latest_alerts(survey, models, settings),
        )

    log.info("Comparing themes, groups and periods")
    context, findings = Context(survey, ratings, models, settings, is_stored, alerts, coded), []
    for plan in plans:
        own = sums.filter(pc.field("domain") == plan.domain)
        if len(own["cell"].drop_null()):
            findings.append(Findings.of(own, plan, context))
    if not findings:
        raise InputError("The inputs hold no review with any text. Check --text-column.")
    for each in findings:
        for sentence in warnings_about(each):
            log.warning("%s: %s", each.plan.domain, sentence)
    found = {name: _of_all_domains(name, findings) for name in TABLES}
    return Insights(**found, html=render_page(findings, context))


def _of_all_domains(table: str, findings: list[Findings]) -> pd.DataFrame:
    parts = {each.plan.domain: getattr(tables, table)(each) for each in findings}
    return pd.concat(parts, names=["domain"]).reset_index("domain").reset_index(drop=True)
