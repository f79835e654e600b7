"""The `score` command."""

from collections import Counter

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
    options.output("A folder for the results, or one file: .csv or .xlsx.", "PATH"),
    *WRITING,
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
    from sdams_spark.reviews.first_rows import warn_of_first_rows
    from sdams_spark.reviews.rows import Reading, with_inputs
    from sdams_spark.scoring.one_file import OneFile, is_one_file
    from sdams_spark.scoring.output import Output
    from sdams_spark.scoring.score import models_for, score_inputs

    inputs, location, settings = job.required("input"), job.required("output"), job.settings.score
    models = models_for(job.models, inputs)
    output = (
        OneFile(location, job.storage, settings)
        if is_one_file(location)
        else Output(job.storage(location), settings)
    )

    def language_of(domain: str) -> str | None:
        model = models.by_domain.get(domain, models.global_model)
        return model.record.language if model else None

    def run(readings: list[Reading]) -> Counter[str]:
        warn_of_first_rows(readings, language_of)
        return score_inputs(readings, models, output)

    counts = with_inputs(job.spark, inputs, False, run)
    click.echo(f"Wrote {counts.total():,} rows to {output.name}, scored by run {models.run}.")
    click.echo(", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")
