"""Models and their results, as text for a terminal."""

from collections.abc import Iterable
from dataclasses import astuple

from sdams_spark.cli.terminal import echo, echo_table
from sdams_spark.learn.lexicon import Explanation
from sdams_spark.serving.run_models import Sentiment
from sdams_spark.store.manifest import Manifest
from sdams_spark.store.model_record import ModelRecord

_TOP_TERMS = 10


def tell_models(manifest: Manifest) -> None:
    for name, record in manifest.models.items():
        if record.trained_in == manifest.id:
            echo(f"\n{name} ({record.method}, {record.terms:,} terms)")
            for line in (*_top_terms(record), *_findings(record), *record.notes):
                echo(f"  {line}")
    if unfinished := [solve.problem for solve in manifest.solves if not solve.converged]:
        echo(
            f"\nThe solver stopped before it had converged for {', '.join(unfinished)}. "
            "Raise sdams.max_iterations."
        )
    for name, check in manifest.checks.items():
        before = "" if check.accuracy_before is None else f" (before: {check.accuracy_before:.3f})"
        echo(f"Balanced accuracy on the check file of {name}: {check.accuracy:.3f}{before}.")
    for note in manifest.notes:
        echo(note)


def _top_terms(record: ModelRecord) -> Iterable[str]:
    sides = zip(("Positive", "Negative"), record.top_terms, record.top_term_reviews, strict=True)
    for side, terms, counts in sides:
        counted = [f"{term} ({count:,})" for term, count in zip(terms, counts, strict=True)]
        yield f"{side} terms (reviews): {', '.join(counted[:_TOP_TERMS]) or 'none'}"


def _findings(record: ModelRecord) -> Iterable[str]:
    if record.labels_used == 0:
        yield "It had no labels: it learnt from general seed words and the text alone."
    if shares := sorted(record.source_shares.items(), key=lambda item: -item[1])[:5]:
        listed = ", ".join(f"{name} {share:.0%}" for name, share in shares)
        yield f"Sources that counted most: {listed}."
    if record.user_terms:
        yield f"It follows {len(record.user_terms):,} of your own terms."
    if record.moved is not None:
        yield f"Adapting to this domain changed the label of {record.moved:.1%} of its reviews."
    if record.expected_accuracy:
        yield (
            "Accuracy to expect: {:.2f} to {:.2f} (balanced: positive and negative reviews "
            "count alike).".format(*record.expected_accuracy)
        )
    if record.positive_share is not None:
        yield f"Estimated share of positive reviews: {record.positive_share:.0%}."


def tell_explanation(sentiment: Sentiment, explanation: Explanation) -> None:
    echo(
        f"{sentiment.label or 'no label (no known term)'}: score {sentiment.score:+.4f}, "
        f"probability of positive {sentiment.probability:.3f}\n"
    )
    rows = [
        [f"{term} (yours)" if from_user else term, *map("{:+.4f}".format, values)]
        for term, *values, from_user in map(astuple, explanation.terms)
    ]
    if explanation.intercept:
        rows.append(["(intercept)", f"{explanation.intercept:+.4f}"])
    rows.append(["(total)", f"{explanation.score:+.4f}"])
    echo_table(rows, ["term", "contribution", "general", "other domains", "own text and labels"])
