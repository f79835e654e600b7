"""Commands that say what is in the reviews, and in the models."""

from urllib.parse import unquote

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.model_options import GLOBAL_MODEL, OUTPUT_FORMAT, OVERWRITE
from sdams_spark.cli.options import RUN, STORE, command, flag, one_of
from sdams_spark.cli.reading import DATE_ORDER, READING
from sdams_spark.common.errors import InputError
from sdams_spark.settings.insights import Period

_REVIEWS = options.inputs("input", "Reviews to analyse.")


@command(
    STORE,
    RUN,
    _REVIEWS,
    options.output("A folder for the one table of results.", "DIR"),
    OUTPUT_FORMAT,
    OVERWRITE,
    GLOBAL_MODEL,
    *READING,
)
def aspects(job: Job) -> None:
    """Write a row for each thing that a review praises or criticises.

    \b
    Example:
      sdams aspects --store store --input hotels=hotels.csv --output aspects
    """
    from sdams_spark.aspects.mentions import write_aspects
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.scoring.output import Output
    from sdams_spark.scoring.score import models_for

    inputs, location = job.required("input"), job.required("output")
    models = models_for(job.models, inputs)
    output = Output(job.storage(location), job.settings.score)
    readings = open_inputs(job.spark, inputs, labeled=False)
    rows = write_aspects(readings, models, Warehouse(job.spark, job.store), job.settings, output)
    click.echo(f"Wrote {rows:,} mentions to {output.name}, judged by run {models.run}.")


@command(
    STORE,
    RUN,
    _REVIEWS,
    options.output("A folder for index.html, summary.csv and aspects.csv.", "DIR"),
    flag("--by", "insights.by", "Compare the groups in this column.", metavar="COLUMN"),
    flag("--date-column", "insights.date_column", "Follow the reviews in time.", metavar="COLUMN"),
    flag(
        "--period",
        "insights.period",
        "By default month, or less if the dates span few months.",
        type=one_of(Period),
    ),
    DATE_ORDER,
    GLOBAL_MODEL,
    *READING,
)
def insights(job: Job) -> None:
    """Write a page on what people like and dislike, where and since when.

    \b
    Example:
      sdams insights --store store --input hotels=hotels.csv --output insights \\
        --by branch --date-column date
    """
    write_insights(job)


def write_insights(job: Job) -> None:
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.insights.job import find_insights
    from sdams_spark.insights.result import FILES, PAGE
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.scoring.score import models_for

    inputs, folder = job.required("input"), job.storage(job.required("output"))
    models, name = models_for(job.models, inputs), folder.uri.removeprefix("file:")
    readings = open_inputs(job.spark, inputs, labeled=False)
    read = {unquote(file) for each in readings for file in each.table.rows.inputFiles()}
    if taken := [each for each in FILES if any(file.endswith(f"{name}/{each}") for file in read)]:
        raise InputError(f"'{name}/{taken[0]}' is an input, and would be replaced. Move it.")
    find_insights(readings, models, Warehouse(job.spark, job.store), job.settings).write(folder)
    click.echo(f"Insights: {name}/{PAGE}")


@command(STORE, RUN, options.output("The page to write.", "FILE.html"))
def report(job: Job) -> None:
    """Write a self-contained HTML page about a run.

    \b
    Example:
      sdams report --store store --output report.html
    """
    from sdams_spark.corpus.collect import collect_domains, sample_sizes
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.report.page import SAMPLED_REVIEWS, render_report

    corpus, _ = job.manifest.corpus, job.required("output")
    caps = {"max_labeled": SAMPLED_REVIEWS, "max_unlabeled": SAMPLED_REVIEWS}
    sizes, _ = sample_sizes(corpus, job.settings.limits.model_copy(update=caps), corpus.domains)
    samples = collect_domains(Warehouse(job.spark, job.store), corpus, sizes, job.settings.seed)
    page = render_report(job.store, job.manifest, samples)
    click.echo(f"Wrote {job.write_output(page.encode())}.")
