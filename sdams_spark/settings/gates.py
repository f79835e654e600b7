"""The `[gates]` table."""

from pydantic import Field

from sdams_spark.settings.base import Section


class Gates(Section):
    """What stops a run from going live."""

    max_shrink: float = Field(default=0.25, ge=0, le=1)
    max_accuracy_drop: float = Field(default=0.02, ge=0, le=1)
