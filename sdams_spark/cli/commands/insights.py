from urllib.parse import unquote

import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL
from sdams_spark.cli.flags.options import (
    RUN,
    STORE,
    command,
    flag,
    inputs_flag,
    one_of,
    output_flag,
)
from sdams_spark.cli.flags.reading import DATE_ORDER, READING
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
from sdams_spark.settings.insights import Period


@command(
    STORE,
    RUN,
    inputs_flag("input", "Reviews to analyse."),
    output_flag("A folder for index.html, summary.csv and aspects.csv.", "DIR"),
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
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.scoring.score import models_for

    inputs, folder = job.required("input"), job.storage(job.required("output"))
    models, name = models_for(job.models, inputs), folder.uri.removeprefix("file:")
    readings = open_inputs(job.spark, inputs, labeled=False)
    read = {unquote(file) for each in readings for file in each.table.rows.inputFiles()}
    if taken := [each for each in FILES if any(file.endswith(f"{name}/{each}") for file in read)]:
        raise InputError(f"'{name}/{taken[0]}' is an input, and would be replaced. Move it.")
    find_insights(readings, models, Warehouse(job.spark, job.store), job.settings).write(folder)
    click.echo(f"Insights: {name}/{PAGE}")
