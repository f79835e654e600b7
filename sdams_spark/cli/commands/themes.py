import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL, OUTPUT_FORMAT
from sdams_spark.cli.flags.options import (
    OVERWRITE,
    RUN,
    SHOW_PERSONAL_DATA,
    STORE,
    command,
    inputs_flag,
    output_flag,
)
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job


@command(
    STORE,
    RUN,
    inputs_flag("input", "Reviews to read."),
    output_flag("A folder for the results, or one file: .csv or .xlsx.", "PATH"),
    OUTPUT_FORMAT,
    OVERWRITE,
    SHOW_PERSONAL_DATA,
    GLOBAL_MODEL,
    *READING,
)
def themes(job: Job) -> None:
    """Write a row for each review and each of its themes, with the clause that says it.

    \b
    Example:
      sdams themes --store store --input hotels=hotels.csv --output by-theme.csv
    """
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.scoring.output import open_output
    from sdams_spark.workflow.themes import write_themes

    inputs, location = job.required("input"), job.required("output")
    models = job.models.for_inputs(inputs)
    output = open_output(location, job.storage, job.settings)
    reviews = write_themes(
        open_inputs(job.spark, inputs, labeled=False), models, job.store, job.settings, output
    )
    click.echo(f"Wrote the themes of {reviews:,} reviews to {output.name}, by run {models.run}.")
