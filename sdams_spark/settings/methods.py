"""The methods, and their settings: the `[sdams]` and `[ss_fe]` tables."""

from typing import Literal

from pydantic import Field

from sdams_spark.settings.sections import Section

METHODS = {
    "sdams-plus": "sdams_spark.learn.plus.method:SdamsPlus",
    "sdams": "sdams_spark.learn.sdams:Sdams",
    "ss-fe": "sdams_spark.learn.ss_fe:SsFe",
    "fe": "sdams_spark.learn.ss_fe:Fe",
    "pca-ss": "sdams_spark.learn.ss_fe:PcaSs",
    "source-only": "sdams_spark.learn.supervised:SourceOnly",
}
"""The registry, with the default first. Classes are given by name, so that `--help` is quick."""


class SdamsSettings(Section):
    """Equations 4 and 5. `source-only` shares the loss, the lambdas and the solver's limits."""

    loss: Literal["log", "hinge", "square"] = "log"
    similarity: Literal["senti", "senti-raw", "term"] = "senti"
    graph_term: Literal["convex", "printed"] = "convex"
    alpha: float = Field(default=0.0, ge=0)
    beta: float = Field(default=0.001, ge=0)
    lambda1: float | None = Field(default=None, gt=0)
    """Left unset, it falls as the number of labels grows."""
    lambda2: float = Field(default=1e-6, ge=0)
    min_edge_count: int = Field(default=3, ge=1)
    tune: bool = False
    """Choose the five values above by holding out source domains."""
    tolerance: float = Field(default=1e-4, gt=0)
    max_iterations: int = Field(default=5000, ge=1)


class SsFeSettings(Section):
    """PCA-SS, the feature ensemble, and the two together."""

    concept_sample: int = Field(default=2000, ge=2, le=10_000)
    """How many of the target's reviews span its concept space."""
    variance: float = Field(default=0.995, gt=0, le=1)
    distance: Literal["t2", "unsquared", "per-term"] = "t2"
