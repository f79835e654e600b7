"""The `[insights]` table."""

from typing import Literal

from pydantic import Field

from sdams_spark.settings.base import Section

Period = Literal["day", "week", "month", "quarter", "year"]


class InsightsSettings(Section):
    """How reviews are grouped and dated."""

    by: str | None = None
    date_column: str | None = None
    period: Period | None = None
    max_groups: int = Field(default=1000, ge=1)
    """In each domain. Smaller groups are counted together."""
    max_topics: int = Field(default=500, ge=1)
    ratings: bool = True
    """Whether the input's ratings or labels are used, if it has any."""
    quotes: bool = True
    """Whether the page holds reviews' text."""
