"""Commands that read a run."""

from dataclasses import asdict
from json import dumps

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.model_options import APPLYING, GLOBAL_MODEL
from sdams_spark.cli.options import DOMAIN, JSON, RUN, STORE, command
from sdams_spark.cli.reading import READING
from sdams_spark.common.progress import log
from sdams_spark.settings.inputs import domain_name


@command(STORE, RUN, options.inputs("input", "Labeled reviews."), JSON, *APPLYING, *READING)
def evaluate(job: Job, json: bool) -> None:
    """Measure the models on labeled reviews.

    \b
    Example:
      sdams evaluate --store store --input hotels=rated.csv
    """
    from sdams_spark.cli.telling import tell_metrics
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.scoring import evaluate
    from sdams_spark.scoring.score import models_for

    inputs = job.required("input")
    models = models_for(job.models, inputs)
    reviews = evaluate.labeled_reviews(open_inputs(job.spark, inputs, labeled=True))
    results = evaluate.evaluate(reviews, models, job.settings.seed)
    seen = evaluate.seen_in_training(reviews, Warehouse(job.spark, job.store), job.manifest, models)
    for domain, (labeled, unlabeled) in seen.items():
        log.warning(
            "Warning: %s of the reviews of %r were in the training data, %s of them with a label%s",
            f"{labeled + unlabeled:,}",
            domain,
            f"{labeled:,}",
            ", so these figures are too high." if labeled else ".",
        )
    if json:
        domains = {
            domain: {"reviews": metrics.reviews, "in_training": sum(seen.get(domain, ()))}
            | {name: each and each._asdict() for name, each in metrics.estimates.items()}
            | {"confusion": metrics.confusion}
            for domain, metrics in results.items()
        }
        click.echo(dumps({"run": models.run, "domains": domains}, indent=2))
    else:
        for domain, metrics in results.items():
            tell_metrics(domain, metrics)


@command(STORE, RUN, DOMAIN, options.argument("text"), JSON, *APPLYING)
def explain(job: Job, text: str, json: bool) -> None:
    """Show what each term adds to a text's score, and where its weight came from.

    \b
    Example:
      sdams explain --store store --domain hotels "A quiet room, but not very clean."
    """
    from sdams_spark.cli.telling import tell_explanation

    domain = job.required("domain")
    explanation, (sentiment,) = job.models.explain(domain, text), job.models.score(domain, [text])
    assert sentiment is not None
    if json:
        click.echo(dumps(asdict(sentiment) | asdict(explanation), indent=2))
    else:
        tell_explanation(sentiment, explanation)


@command(
    options.argument("what", type=click.Choice(["lexicon", "graph"]), metavar="lexicon|graph"),
    STORE,
    RUN,
    DOMAIN,
    options.output("The CSV file to write.", "FILE.csv"),
    GLOBAL_MODEL,
)
def export(job: Job, what: str) -> None:
    """Write a domain's term weights or its sentiment graph as CSV.

    \b
    Example:
      sdams export lexicon --store store --domain hotels --output hotels.csv
    """
    from sdams_spark.store.export import csv_chunks, graph_tables

    domain, _ = domain_name(job.required("domain")), job.required("output")
    if what == "lexicon":
        tables = iter([job.models.lexicon(domain).as_table()])
    else:
        tables = graph_tables(job.store, job.manifest.corpus, domain)
    sizes: list[int] = []
    output = job.write_output(csv_chunks(tables, sizes))
    click.echo(f"Wrote {sum(sizes):,} rows to {output}.")
