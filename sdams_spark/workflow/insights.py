"""`insights`, with a store's models or with none."""

from collections.abc import Sequence
from dataclasses import replace

from sdams_spark.common.errors import InputError
from sdams_spark.insights.job import find_insights
from sdams_spark.insights.ratings import survey_with_ratings
from sdams_spark.insights.result import Insights
from sdams_spark.reviews.readings import Reading
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.store.store import Store
from sdams_spark.workflow.coded_samples import coded_samples
from sdams_spark.workflow.unstored import models_for_inputs


def insights_from(
    readings: Sequence[Reading], stored: RunModels | None, store: Store | None, settings: Settings
) -> Insights:
    """`readings` are opened with no labels. Their ratings are found here."""
    options = settings.insights
    if options.period and not options.date_column:
        raise InputError("--period needs dates. Name their column with --date-column.")
    if stored:
        # A model's errors are known only for its plain decision between two classes.
        plain = ScoreSettings(use_global_model=stored.settings.use_global_model)
        stored = replace(stored, settings=plain).for_inputs([each.source for each in readings])
    found, ratings = survey_with_ratings(readings, settings)
    models = models_for_inputs(found, stored, store, settings)
    own = models.only(found.domains)
    return find_insights(found, ratings, own, settings, coded_samples(found, own), models is stored)
