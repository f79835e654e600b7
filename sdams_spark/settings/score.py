"""The `[score]` table."""

from typing import Literal

from pydantic import Field

from sdams_spark.settings.base import Section

OutputFormat = Literal["parquet", "csv", "jsonl"]
Decision = Literal["balanced", "estimated-mix"]


class SecondOpinionSettings(Section):
    """Which transformer reads the doubtful rows, and how much it may read."""

    second_opinion: str | None = Field(default=None, min_length=1)
    second_opinion_share: float = Field(default=0.25, ge=0, le=1)
    second_opinion_below: float = Field(default=0.9, ge=0.5, le=1)
    second_opinion_tokens: int = Field(default=192, ge=8)
    second_opinion_int8: bool = True


class ScoreSettings(SecondOpinionSettings):
    """How models are applied and their results written."""

    output_format: OutputFormat = "parquet"
    overwrite: bool = False
    use_global_model: bool = False
    decision: Decision = "balanced"
    neutral: bool = False
    top_terms: int = Field(default=0, ge=0)
