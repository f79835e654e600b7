from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sdams_spark.cli.flags.options import JSON, argument, command
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job
from sdams_spark.settings.inputs import Input

if TYPE_CHECKING:
    from sdams_spark.reviews.readings import Reading

_SHOWN_ROWS, _ROWS_LOOKED_AT = 5, 200


@command(argument("path"), JSON, *READING)
def inspect(job: Job, path: str, json: bool) -> None:
    """Show how a file would be read, without parsing or storing anything.

    \b
    Example:
      sdams inspect reviews.csv --label-column recommended
    """
    from sdams_spark.reviews.readings import with_inputs

    source = Input(path=path, domain=Path(path).stem or "any", **job.settings.read.model_dump())
    with_inputs(job.spark, [source], None, partial(_show, as_json=json))


def _show(readings: list["Reading"], as_json: bool) -> None:
    from json import dumps

    from sdams_spark.cli.display.terminal import echo, echo_table
    from sdams_spark.reviews.accounting import audited_rows
    from sdams_spark.reviews.first_rows import first_row_warnings
    from sdams_spark.reviews.summary import describe_columns, describe_rows, warnings_about

    counts, rows = audited_rows(readings)
    if as_json:
        click.echo(dumps([each.model_dump(exclude={"domain"}) for each in counts], indent=2))
        return
    language = readings[0].source.language or "en"
    for reading, each in zip(readings, counts, strict=True):
        echo(f"Format:  {each.format}")
        echo(f"Columns: {', '.join(map(repr, reading.table.names))}")
        echo(f"Taken:   {describe_columns(each.columns)}")
        echo(f"Rows:    {describe_rows(each)}, duplicates included")
        for warning in warnings_about(each) + first_row_warnings(reading, lambda _: language):
            echo(f"         {warning}")
        echo()
    start = rows["text"].substr(1, 90)
    first = rows.select("reason", "label_value", "label_class", start).take(_ROWS_LOOKED_AT)
    shown = [cells for reason, *cells in first if reason is None][:_SHOWN_ROWS]
    echo_table(shown, ["value", "class", "text"])
