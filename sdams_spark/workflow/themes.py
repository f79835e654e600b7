"""The `themes` job: a row for each review and each of its themes."""

from collections.abc import Sequence

from pyspark.sql import DataFrame

from sdams_spark.common.progress import spark_step
from sdams_spark.reviews.readings import Reading
from sdams_spark.reviews.survey import Survey, survey
from sdams_spark.scoring.output import PLACE, Output
from sdams_spark.scoring.score import refuse_added_columns
from sdams_spark.scoring.themes import ADDED, theme_rows
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.job import Settings
from sdams_spark.store.store import Store
from sdams_spark.workflow.unstored import models_for_inputs


def write_themes(
    readings: Sequence[Reading], models: RunModels, store: Store, settings: Settings, output: Output
) -> int:
    """Returns how many reviews were read. A failure leaves the output as it was."""
    refuse_added_columns(readings, ADDED, "`themes`")
    with output.writing(readings):
        found = _survey(readings, settings)
        models = models_for_inputs(found, models, store, settings)
        with spark_step("Finding each review's themes"):
            output.write(theme_rows(readings, models, settings.show_personal_data))
    return sum(domain.reviews for domain in found.domains.values())


def theme_frame(
    readings: Sequence[Reading], models: RunModels, store: Store | None, settings: Settings
) -> DataFrame:
    """For a caller's DataFrame. It is read beforehand only if the models have no themes."""
    refuse_added_columns(readings, ADDED, "`themes`")
    if not all(
        model.themes for model in (*models.by_domain.values(), models.global_model) if model
    ):
        models = models_for_inputs(_survey(readings, settings), models, store, settings)
    return theme_rows(readings, models, settings.show_personal_data).drop(PLACE)


def _survey(readings: Sequence[Reading], settings: Settings) -> Survey:
    return survey(readings, None, None, settings.insights.max_groups, settings.limits.max_domains)
