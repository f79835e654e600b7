"""Measures the new models and the live ones on `--check`."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sdams_spark.learn.metrics import Metrics
from sdams_spark.scoring.evaluate import evaluate
from sdams_spark.serving.run_models import RunModels
from sdams_spark.store.manifest import Check


def run_checks(
    reviews: DataFrame, new: RunModels, old: RunModels | None, seed: int
) -> dict[str, Check]:
    """The new models and the live ones on the same labeled reviews."""
    before = {}
    if old is not None:
        before = evaluate(reviews.where(F.col("domain").isin(list(old.by_domain))), old, seed)
    return {
        name: Check(
            reviews=metrics.reviews,
            accuracy=_accuracy(metrics),
            accuracy_before=_accuracy(before[name].metrics) if name in before else None,
        )
        for name, (metrics, _) in evaluate(reviews, new, seed).items()
    }


def _accuracy(metrics: Metrics) -> float:
    """Balanced, unless the file has one class only."""
    estimate = metrics.estimates["balanced_accuracy"] or metrics.estimates["accuracy"]
    assert estimate is not None
    return estimate.value
