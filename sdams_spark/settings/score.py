"""The `[score]` table."""

from typing import Literal

from pydantic import Field

from sdams_spark.settings.second_opinion import SecondOpinionSettings

OutputFormat = Literal["parquet", "csv", "jsonl"]
Decision = Literal["balanced", "estimated-mix"]


class ScoreSettings(SecondOpinionSettings):
    """How models are applied and their results written."""

    output_format: OutputFormat = "parquet"
    overwrite: bool = False
    use_global_model: bool = False
    decision: Decision = "balanced"
    neutral: bool = False
    top_terms: int = Field(default=0, ge=0)
