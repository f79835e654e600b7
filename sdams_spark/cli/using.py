"""Commands that read a run."""

import shlex
from dataclasses import asdict
from json import dumps

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.model_options import APPLYING, GLOBAL_MODEL
from sdams_spark.cli.options import DOMAIN, JSON, RUN, STORE, command
from sdams_spark.settings.inputs import domain_name


@command(
    STORE,
    RUN,
    DOMAIN,
    options.flag("--count", "count", "How many reviews.", type=int, metavar="N"),
    options.output("The CSV file to write.", "FILE.csv"),
    options.SEED,
)
def suggest(job: Job) -> None:
    """Write the reviews whose labels would help a domain's model most.

    \b
    Example:
      sdams suggest --store store --domain hotels --count 100 --output to-label.csv
    """
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.store.spreadsheets import as_csv
    from sdams_spark.workflow.suggesting import suggest_reviews

    domain, count = domain_name(job.required("domain")), job.required("count")
    corpus, models, _ = job.manifest.corpus, job.models, job.required("output")
    corpus.require(domain)
    table = suggest_reviews(Warehouse(job.spark, job.store), corpus, models, domain, job.settings)
    output = job.write_output(as_csv(table, for_excel=True))
    click.echo(
        f"Wrote {len(table):,} reviews to {output}"
        f"{', which is all that lack a label' if len(table) < count else ''}.\n"
        "Fill in each label as positive, negative or neutral, then add them:\n"
        f"  {shlex.join(['sdams', 'run', '--store', job.required('store'), '--append'])} "
        f"--labeled {shlex.quote(f'{domain}={output}')}"
    )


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
