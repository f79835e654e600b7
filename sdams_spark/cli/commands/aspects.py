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
    inputs_flag("input", "Reviews to analyse."),
    output_flag("A folder for the results, or one file: .csv or .xlsx.", "PATH"),
    OUTPUT_FORMAT,
    OVERWRITE,
    SHOW_PERSONAL_DATA,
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
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.scoring.output import open_output

    inputs, location = job.required("input"), job.required("output")
    models = job.models.for_inputs(inputs)
    output = open_output(location, job.storage, job.settings)
    readings = open_inputs(job.spark, inputs, labeled=False)
    rows = write_aspects(readings, models, Warehouse(job.spark, job.store), job.settings, output)
    click.echo(f"Wrote {rows:,} mentions to {output.name}, judged by run {models.run}.")
