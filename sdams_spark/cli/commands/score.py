import click

from sdams_spark.cli.flags.models import APPLYING, WRITING
from sdams_spark.cli.flags.options import (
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
    inputs_flag("input", "Reviews to score."),
    output_flag("A folder for the results, or one file: .csv or .xlsx.", "PATH"),
    *WRITING,
    SHOW_PERSONAL_DATA,
    *APPLYING,
    *READING,
)
def score(job: Job) -> None:
    """Add sentiment to every row of the inputs.

    \b
    Example:
      sdams score --store store --input hotels=new.jsonl --output scored --top-terms 3
      sdams score --store store --input hotels=comments.xlsx --output scored.xlsx
    """
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.scoring.output import open_output
    from sdams_spark.scoring.score import score_inputs

    inputs, location = job.required("input"), job.required("output")
    models = job.models.for_inputs(inputs)
    output = open_output(location, job.storage, job.settings)

    readings = open_inputs(job.spark, inputs, labeled=False)
    counts = score_inputs(readings, models, output, job.settings.show_personal_data)
    click.echo(f"Wrote {counts.total():,} rows to {output.name}, scored by run {models.run}.")
    click.echo(", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")
