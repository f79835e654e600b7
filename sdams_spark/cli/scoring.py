"""The `score` command."""

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.model_options import APPLYING, WRITING
from sdams_spark.cli.options import RUN, STORE, command
from sdams_spark.cli.reading import READING


@command(
    STORE,
    RUN,
    options.inputs("input", "Reviews to score."),
    options.output("A folder for the one table of results.", "DIR"),
    *WRITING,
    *APPLYING,
    *READING,
)
def score(job: Job) -> None:
    """Add sentiment to every row of the inputs.

    \b
    Example:
      sdams score --store store --input hotels=new.jsonl --output scored --top-terms 3
    """
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.scoring.output import Output
    from sdams_spark.scoring.score import models_for, score_inputs

    inputs, location = job.required("input"), job.required("output")
    models = models_for(job.models, inputs)
    output = Output(job.storage(location), job.settings.score)
    rows = score_inputs(open_inputs(job.spark, inputs, labeled=False), models, output)
    click.echo(f"Wrote {rows:,} rows to {output.name}, scored by run {models.run}.")
