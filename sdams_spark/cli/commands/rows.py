"""The commands that write their inputs' rows with more columns."""

from typing import TYPE_CHECKING

from sdams_spark.cli.flags import APPLYING, READING, command
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo

if TYPE_CHECKING:
    from sdams_spark.scoring.output import Output
    from sdams_spark.serving.run_models import RunModels

_ROWS = "store run input output score.output_format overwrite show_personal_data"


@command(_ROWS, "score.top_terms", APPLYING, *READING)
def score(job: Job) -> None:
    """Add sentiment to every row of the inputs.

    $ sdams score --store store --input hotels=new.jsonl --output scored --top-terms 3
    $ sdams score --store store --input hotels=comments.xlsx --output scored.xlsx
    """
    models, output = _open(job, "scoring.score")
    from sdams_spark.scoring.score import score_inputs

    counts = score_inputs(job.readings(), models, output, job.settings.show_personal_data)
    echo(f"Wrote {counts.total():,} rows to {output.name}, scored by run {models.run}.")
    echo(", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")


@command(_ROWS, "score.use_global_model", *READING)
def themes(job: Job) -> None:
    """Write a row for each review and each of its themes, with the clause that says it.

    $ sdams themes --store store --input hotels=hotels.csv --output by-theme.csv
    """
    models, output = _open(job, "workflow.themes")
    from sdams_spark.workflow.themes import write_themes

    reviews = write_themes(job.readings(), models, job.store, job.settings, output)
    echo(f"Wrote the themes of {reviews:,} reviews to {output.name}, by run {models.run}.")


@command(_ROWS, "score.use_global_model", *READING)
def aspects(job: Job) -> None:
    """Write a row for each thing that a review praises or criticises.

    $ sdams aspects --store store --input hotels=hotels.csv --output aspects
    """
    models, output = _open(job, "aspects.mentions")
    from sdams_spark.aspects.mentions import write_aspects

    rows = write_aspects(job.readings(), models, job.warehouse, job.settings, output)
    echo(f"Wrote {rows:,} mentions to {output.name}, judged by run {models.run}.")


def _open(job: Job, module: str) -> tuple["RunModels", "Output"]:
    """Opens the models and the output first, so that a mistake is told before Spark starts."""
    from sdams_spark.scoring.output import open_output

    location, models = job.required("output"), job.input_models()
    output = open_output(location, job.storage, job.settings)
    job.start_spark_while_importing(module)
    return models, output
