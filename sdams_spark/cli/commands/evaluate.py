from typing import TYPE_CHECKING, Any

from sdams_spark.cli.flags import APPLYING, JSON, READING, command
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json, echo_table
from sdams_spark.common.progress import log

if TYPE_CHECKING:
    from sdams_spark.scoring.evaluate import Evaluation

_PREDICTED = ("negative", "positive", "neutral", "no_label")


@command("store run input show_personal_data", JSON, APPLYING, *READING)
def evaluate(job: Job, json: bool) -> None:
    """Measure the models on labeled reviews. With --neutral, on three classes.

    $ sdams evaluate --store store --input hotels=rated.csv
    """
    models = job.input_models()
    job.start_spark_while_importing("scoring.evaluate")
    from sdams_spark.scoring import evaluate

    reviews = evaluate.labeled_reviews(job.readings(labeled=True), job.settings.score.neutral)
    results = evaluate.evaluate(reviews, models, job.settings.seed, job.shown)
    seen = evaluate.seen_in_training(reviews, job.warehouse, job.manifest, models)
    for domain, (labeled, unlabeled) in seen.items():
        log.warning(
            f"Warning: {labeled + unlabeled:,} of the reviews of {domain!r} were in the training "
            f"data, {labeled:,} of them with a label"
            + (", so these figures are too high." if labeled else ".")
        )
    if json:
        domains = {name: _as_json(each, sum(seen.get(name, ()))) for name, each in results.items()}
        echo_json({"run": models.run, "domains": domains})
    else:
        for domain, result in results.items():
            _tell(domain, result, job.settings.score.neutral)


def _as_json(result: "Evaluation", in_training: int) -> dict[str, Any]:
    metrics, rows = result.metrics, zip(_PREDICTED, result.metrics.table.tolist(), strict=False)
    return {
        "reviews": metrics.reviews,
        **{name: each and each._asdict() for name, each in metrics.estimates.items()},
        "confusion": metrics.confusion,
        "classes": {name: dict(zip(_PREDICTED, ns, strict=True)) for name, ns in rows if any(ns)},
        "no_label": metrics.no_label,
        "no_label_share": metrics.no_label / metrics.reviews,
        "recall": metrics.recall,
        "majority_baseline": metrics.majority_baseline,
        "calibration_error": metrics.calibration_error,
        "calibration": [band._asdict() for band in metrics.calibration],
        "mistakes": [mistake._asdict() for mistake in result.mistakes],
        "in_training": in_training,
    }


def _tell(domain: str, result: "Evaluation", neutral: bool) -> None:
    metrics, mistakes = result
    echo(f"{domain}: {metrics.reviews:,} labeled reviews\n")
    rows = [
        [name.replace("_", " "), f"{each.value:.4f}", f"{each.low:.4f} to {each.high:.4f}"]
        if each
        else [name.replace("_", " "), "-", "needs both classes"]
        for name, each in metrics.estimates.items()
    ]
    echo_table(rows, ["measure", "value", "95% interval"])
    echo(
        f"\nAlways naming the commonest class has an accuracy of {metrics.majority_baseline:.4f}."
        f"\n{metrics.no_label:,} reviews ({metrics.no_label / metrics.reviews:.1%}) got no label, "
        "as the model knows none of their terms, or not their language. They count as wrong.\n"
    )

    shown = [0, 2, 1] if neutral else [0, 1]
    rows = [
        [f"actually {name}", *map("{:,}".format, metrics.table[at, [*shown, -1]]), f"{recall:.4f}"]
        for at in shown
        if (recall := metrics.recall.get(name := _PREDICTED[at])) is not None
    ]
    predicted = [f"predicted {_PREDICTED[at]}" for at in shown]
    echo_table(rows, ["confusion matrix", *predicted, "no label", "recall"])

    echo(f"\nThe probabilities are off by {metrics.calibration_error:.3f} on average:\n")
    rows = [[f"{p:.2f}", f"{share:.2f}", f"{n:,}"] for n, p, share in metrics.calibration]
    echo_table(rows, ["mean probability", "share that is positive", "reviews"])
    if mistakes:
        echo()
        rows = [[actual, f"{probability:.3f}", text] for text, actual, probability in mistakes]
        echo_table(rows, ["actually", "probability", "confident mistakes"])
    echo()
