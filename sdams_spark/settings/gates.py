"""The `[gates]` table."""

from pydantic import Field

from sdams_spark.settings.base import Section


class Gates(Section):
    """What stops a run from going live."""

    max_shrink: float = Field(default=0.25, ge=0, le=1)
    max_accuracy_drop: float = Field(default=0.02, ge=0, le=1)
    max_label_loss: float = Field(default=0.25, ge=0, le=1)
    max_label_mix_change: float = Field(default=0.2, ge=0, le=1)
    min_label_agreement: float = Field(default=0.35, ge=0, le=0.5)
    min_known_words: float = Field(default=0.6, ge=0, le=1)
    min_held_out_accuracy: float = Field(default=0.55, ge=0, le=1)
    max_disagreement: float = Field(default=0.15, ge=0, le=1)
