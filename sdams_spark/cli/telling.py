"""Models and their results, as text for a terminal."""

from collections.abc import Iterable
from dataclasses import astuple

from sdams_spark.cli.terminal import echo, echo_table
from sdams_spark.learn.lexicon import Explanation
from sdams_spark.learn.metrics import Metrics
from sdams_spark.serving.run_models import Sentiment
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.model_record import ModelRecord

_TOP_TERMS = 10


def tell_models(manifest: Manifest) -> None:
    for name, record in manifest.models.items():
        if record.trained_in == manifest.id:
            positive, negative = (side[:_TOP_TERMS] for side in record.top_terms)
            echo(f"\n{name} ({record.method}, {record.terms:,} terms)")
            lines = [f"Positive: {', '.join(positive)}", f"Negative: {', '.join(negative)}"]
            for line in (*lines, *_findings(record), *record.notes):
                echo(f"  {line}")
    if manifest.solves:
        iterations = max(solve.iterations for solve in manifest.solves)
        converged = sum(solve.converged for solve in manifest.solves)
        residual = max(max(s.primal_residual or 0, s.dual_residual or 0) for s in manifest.solves)
        echo(
            f"\nADMM converged in {converged} of {len(manifest.solves)} solves "
            f"(at most {iterations:,} iterations; largest residual {residual:.1e})."
        )
    for name, check in manifest.checks.items():
        before = "" if check.accuracy_before is None else f" (before: {check.accuracy_before:.3f})"
        echo(f"Accuracy on the check file of {name}: {check.accuracy:.3f}{before}.")
    for note in manifest.notes:
        echo(note)


def _findings(record: ModelRecord) -> Iterable[str]:
    if shares := sorted(record.source_shares.items(), key=lambda item: -item[1])[:5]:
        listed = ", ".join(f"{name} {share:.0%}" for name, share in shares)
        yield f"Sources that counted most: {listed}."
    if record.moved is not None:
        yield f"Moved from source-only: it labels {record.moved:.1%} of the reviews differently."
    if record.expected_accuracy:
        yield "Accuracy to expect, from held-out labels: {:.2f} to {:.2f}.".format(
            *record.expected_accuracy
        )
    if record.positive_share is not None:
        yield f"Estimated share of positive reviews: {record.positive_share:.0%}."


def tell_metrics(domain: str, metrics: Metrics) -> None:
    echo(f"{domain}: {metrics.reviews:,} labeled reviews\n")
    rows = [
        [name.replace("_", " "), f"{each.value:.4f}", f"{each.low:.4f} to {each.high:.4f}"]
        if each
        else [name.replace("_", " "), "-", "needs both classes"]
        for name, each in metrics.estimates.items()
    ]
    echo_table(rows, ["measure", "value", "95% interval"])
    echo()
    cells = [f"{count:,}" for count in metrics.confusion.values()]
    rows = [["actually negative", *cells[:2]], ["actually positive", *cells[2:]]]
    echo_table(rows, ["confusion matrix", "predicted negative", "predicted positive"])
    echo()


def tell_explanation(sentiment: Sentiment, explanation: Explanation) -> None:
    echo(
        f"{sentiment.label}: score {sentiment.score:+.4f}, "
        f"probability of positive {sentiment.probability:.3f}\n"
    )
    rows = [
        [term, *map("{:+.4f}".format, values)]
        for term, *values, _ in map(astuple, explanation.terms)
    ]
    if explanation.intercept:
        rows.append(["(intercept)", f"{explanation.intercept:+.4f}"])
    rows.append(["(total)", f"{explanation.score:+.4f}"])
    echo_table(
        rows, ["term", "contribution", "global model", "source domains", "own text and labels"]
    )
