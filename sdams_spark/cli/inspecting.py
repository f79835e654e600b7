"""The `inspect` command."""

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.options import JSON, command
from sdams_spark.cli.reading import READING
from sdams_spark.settings.inputs import Input

_SHOWN_ROWS = 5


@command(options.argument("path"), JSON, *READING)
def inspect(job: Job, path: str, json: bool) -> None:
    """Show how a file would be read, without parsing or storing anything.

    \b
    Example:
      sdams inspect reviews.csv --label-column recommended
    """
    from json import dumps

    from pyspark.sql.functions import monotonically_increasing_id

    from sdams_spark.cli.terminal import echo, echo_table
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
