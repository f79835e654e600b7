"""Commands that need no store."""

from pathlib import Path

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.options import JSON, READING, command
from sdams_spark.settings.inputs import Input

_SHOWN_ROWS = 5
_SUITES = ("sdams", "ss-fe", "plus", "all-labels", "mixes", "stress")
_EXISTING = click.Path(exists=True, path_type=Path)


@command(options.argument("path"), JSON, *READING)
def inspect(job: Job, path: str, json: bool) -> None:
    """Show how a file would be read, without parsing or storing anything.

    \b
    Example:
      sdams inspect reviews.csv --label-column recommended
    """
    from json import dumps

    from pyspark.sql.functions import monotonically_increasing_id

    from sdams_spark.cli.telling import echo, echo_table
    from sdams_spark.reviews.audit import audited_rows
    from sdams_spark.reviews.rows import open_inputs
    from sdams_spark.reviews.summary import describe_columns, warnings_about

    source = Input(path=path, domain="any", **job.settings.read.model_dump())
    readings = open_inputs(job.spark, [source], labeled=None)
    counts, rows = audited_rows(readings)
    if json:
        click.echo(dumps([each.model_dump(exclude={"domain"}) for each in counts], indent=2))
        return
    for reading, each in zip(readings, counts, strict=True):
        echo(f"Format:  {each.format}")
        echo(f"Columns: {', '.join(map(repr, reading.table.names))}")
        echo(f"Taken:   {describe_columns(each.columns)}")
        echo(
            f"Rows:    {each.rows:,} ({each.positive:,} positive, {each.negative:,} negative, "
            f"{each.rows - each.positive - each.negative:,} unlabeled), duplicates included"
        )
        for warning in warnings_about(each):
            echo(f"         {warning}")
        echo()
    # Without the sort, Spark would cut a Python worker short, which then prints a trace.
    shown = rows.where("reason is null").orderBy(monotonically_increasing_id()).take(_SHOWN_ROWS)
    echo_table(
        ([r.label_value, r.label_class, r.text[:90]] for r in shown), ["value", "class", "text"]
    )


@command(options.flag("--output", "output", "The archive to write.", metavar="FILE.tar.gz"))
def pack(job: Job) -> None:
    """Pack this conda environment, with the spaCy model, for spark-submit's --archives.

    \b
    Example:
      sdams pack --output environment.tar.gz
    """
    from sdams_spark.packing import pack_environment

    output = job.required("output")
    pack_environment(output, job.settings.parse.model)
    click.echo(
        f"Wrote {output}. Submit with:\n  --archives {output}#environment "
        "--conf spark.pyspark.python=./environment/bin/python"
    )


@command(
    options.own(
        "--data", "A folder in Blitzer's layout, or a table.", type=_EXISTING, required=True
    ),
    options.own(
        "--pools", "A folder with a file of unlabeled text for each domain.", type=_EXISTING
    ),
    options.flag("--output", "output", "A local folder for the results.", metavar="DIR"),
    options.own(
        "--suite",
        "What to run. Repeats.",
        type=click.Choice(_SUITES),
        multiple=True,
        default=_SUITES[:4],
        show_default=True,
    ),
    options.own(
        "--draws", "Samples of labels.", type=click.IntRange(1), default=10, show_default=True
    ),
    options.SEED,
    *READING,
)
def benchmark(job: Job, data: Path, pools: Path | None, suite: tuple[str, ...], draws: int) -> None:
    """Rerun the papers' experiments, on body text only. It resumes if interrupted.

    \b
    Example:
      sdams benchmark --data data/blitzer --pools data/pools --output results
    """
    from sdams_spark.experiments.suites import run_suites

    output = Path(job.required("output"))
    for page in run_suites(suite, data, pools, output, draws, job.settings, lambda: job.spark):
        click.echo(page)
