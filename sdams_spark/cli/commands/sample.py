import shlex

import click

from sdams_spark.cli.flags.models import THEMES
from sdams_spark.cli.flags.options import (
    OVERWRITE,
    RUN,
    SEED,
    SHOW_PERSONAL_DATA,
    command,
    flag,
    output_flag,
)
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job


@command(
    flag(
        "--input", "input", "Reviews to draw from. Repeats.", multiple=True, metavar="[DOMAIN=]PATH"
    ),
    flag("--count", "count", "How many reviews in all.", type=int, metavar="N"),
    output_flag("The sheet to write or extend: .csv or .xlsx.", "FILE"),
    THEMES,
    flag("--store", "store", "Without --themes, list this store's themes.", metavar="DIR"),
    RUN,
    flag("--llm-url", "llm.url", "A chat server that fills in the sheet.", metavar="URL"),
    flag("--llm-model", "llm.model", "The language model's name there.", metavar="NAME"),
    SHOW_PERSONAL_DATA,
    OVERWRITE,
    SEED,
    *READING,
)
def sample(job: Job) -> None:
    """Write a sheet of random reviews to code by theme. A larger --count extends it.

    The key for --llm-url, if it needs one, comes from $SDAMS_LLM_KEY.

    \b
    Example:
      sdams sample --input hotels.csv --count 300 --themes themes.csv --output sheet.xlsx
    """
    from sdams_spark.reviews.readings import open_inputs
    from sdams_spark.sheet.job import SampleJob
    from sdams_spark.sheet.sheet import is_blank

    inputs, count, output = map(job.required, ("input", "count", "output"))
    sampling = SampleJob(job.settings, job.storage)
    store = job.store if job.settings.store else None
    sampling.run(open_inputs(job.spark, inputs, labeled=False), store)
    rows, themes = sampling.sheet.reviews, sampling.themes_file
    blank = sum(map(is_blank, rows))
    click.echo(
        f"{output} has {len(rows):,} random reviews{', which is all' * (len(rows) < count)}: "
        f"{len(rows) - blank:,} coded and {blank:,} blank.\n"
        f"{'Code as many as you like, from the top. Then give' if blank else 'Give'} "
        "`insights` or `run` these flags:\n"
        f"  {shlex.join(['--coded', output, *(['--themes', themes] if themes else [])])}"
    )
