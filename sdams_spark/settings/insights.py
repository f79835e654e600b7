"""The `[insights]` table."""

from typing import Literal

from sdams_spark.settings.base import Section

Period = Literal["day", "week", "month", "quarter", "year"]


class InsightsSettings(Section):
    """How reviews are grouped and dated."""

    by: str | None = None
    date_column: str | None = None
    period: Period | None = None
