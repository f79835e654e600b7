"""How the findings came about, which the page tells beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sdams_spark.alerts.alert import Alert
from sdams_spark.reviews.survey import Survey
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.insights import InsightsSettings, Period


@dataclass(frozen=True)
class Setting:
    survey: Survey
    models: RunModels
    options: InsightsSettings
    period: Period
    is_stored: bool
    """Whether the themes are a store's, and not found for this call alone."""
    alerts: Sequence[Alert]
