from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL, TEACHING
from sdams_spark.cli.flags.options import (
    OVERWRITE,
    RUN,
    SEED,
    SHOW_PERSONAL_DATA,
    command,
    flag,
    one_of,
    output_flag,
    switch,
)
from sdams_spark.cli.flags.reading import DATE_ORDER, READING
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
from sdams_spark.settings.sections import Period


@command(
    flag(
        "--store",
        "store",
        "The models. Without it, they are learned from the input.",
        metavar="DIR",
    ),
    RUN,
    flag(
        "--input", "input", "Reviews to analyse. Repeats.", multiple=True, metavar="[DOMAIN=]PATH"
    ),
    output_flag("A folder for index.html and four CSV files.", "DIR"),
    flag("--by", "insights.by", "Compare the groups in this column.", metavar="COLUMN"),
    flag("--date-column", "insights.date_column", "Follow the reviews in time.", metavar="COLUMN"),
    flag(
        "--period",
        "insights.period",
        "By default, one that suits the dates and the volume.",
        type=one_of(Period),
    ),
    switch("--no-quotes", "insights.quotes", "Put no review's text in the page.", value=False),
    switch("--no-ratings", "insights.ratings", "Judge by the text alone.", value=False),
    SHOW_PERSONAL_DATA,
    OVERWRITE,
    *TEACHING,
    SEED,
    DATE_ORDER,
    GLOBAL_MODEL,
    *READING,
)
def insights(job: Job) -> None:
    """Write a page on what to fix, where, since when, and what it costs.

    Ratings or labels are used if a column has a usual name for them, or a flag names it.

    \b
    Example:
      sdams insights --input hotels.csv --output insights --by branch --date-column date
    """
    write_insights(job)


def write_insights(job: Job) -> None:
    from sdams_spark.insights.result import FILES
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.spark.threads import at_once

    inputs, output = job.required("input"), job.output_files(FILES)
    if job.settings.run and not job.settings.store:
        raise InputError("--run needs the --store that holds it.")
    models, store = (job.models, job.store) if job.settings.store else (None, None)
    with ThreadPoolExecutor() as meanwhile:  # The imports take about as long as Spark's start.
        meanwhile.submit(import_module, "sdams_spark.workflow.insights")
        spark = job.spark

    from sdams_spark.insights.scan import warm_up
    from sdams_spark.workflow.insights import insights_from

    _, readings = at_once(
        spark, lambda: warm_up(spark), lambda: open_inputs(spark, inputs, labeled=False)
    )
    insights_from(readings, models, store, job.settings).write(output)
    click.echo(f"Insights: {output.name}")
