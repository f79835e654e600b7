from collections import Counter
from pathlib import Path

import click

from sdams_spark.cli.flags import JSON, READING, command
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json, echo_table
from sdams_spark.settings.inputs import Input

_SHOWN_ROWS, _SHOWN_CHARS, _ROWS_LOOKED_AT = 5, 90, 200


@command(click.Argument(["path"]), JSON, "show_personal_data", *READING)
def inspect(job: Job, path: str, json: bool) -> None:
    """Show how a file would be read, without parsing or storing anything.

    $ sdams inspect reviews.csv --label-column recommended
    """
    from sdams_spark.reviews.accounting import audited_rows
    from sdams_spark.reviews.first_rows import column_warnings, mixed_rows
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.reviews.summary import describe_columns, describe_rows, warnings_about
    from sdams_spark.text.languages.mix import describe_mix, main_language, modelled_languages

    source = Input(path=path, domain=Path(path).stem or "any", **job.settings.read.model_dump())
    readings = open_inputs(job.spark, [source], labeled=None)
    counts, rows = audited_rows(readings)
    if json:
        echo_json([each.model_dump(exclude={"domain"}) for each in counts])
        return
    for reading, each in zip(readings, counts, strict=True):
        echo(f"Format:  {each.format}")
        echo(f"Columns: {', '.join(repr(job.shown(name)) for name in reading.table.names)}")
        echo(f"Taken:   {describe_columns(each.columns)}")
        echo(f"Rows:    {describe_rows(each)}, duplicates included")
        warnings = [*warnings_about(each), *column_warnings(reading.table, reading.columns)]
        if mixture := mixed_rows(reading.table, reading.columns, source):
            warnings.append(job.shown(f"It {mixture}"))
        for warning in warnings:
            echo(f"         {warning}")
        echo()
    found = dict(map(tuple, rows.where("reason is null").groupBy("language").count().collect()))
    languages = Counter({code: count for code, count in found.items() if code})
    languages[main := main_language(found)] += found.get(None, 0)
    echo(f"Languages: {describe_mix(languages, modelled_languages(languages, main))}\n")
    start = rows["text"].substr(1, 3 * _SHOWN_CHARS)  # Masking misses a cut detail.
    first = rows.select("reason", "label_value", "label_class", start).take(_ROWS_LOOKED_AT)
    shown = [cells for reason, *cells in first if reason is None][:_SHOWN_ROWS]
    shown = [[*labels, job.shown(text)[:_SHOWN_CHARS]] for *labels, text in shown]
    echo_table(shown, ["value", "class", "text"])
