"""The keys of `[score]` that concern a second opinion."""

from pydantic import Field

from sdams_spark.settings.base import Section


class SecondOpinionSettings(Section):
    """Which transformer reads the doubtful rows, and how much it may read."""

    second_opinion: str | None = Field(default=None, min_length=1)
    second_opinion_share: float = Field(default=0.25, ge=0, le=1)
    second_opinion_below: float = Field(default=0.9, ge=0.5, le=1)
    second_opinion_tokens: int = Field(default=192, ge=8)
    second_opinion_int8: bool = True
