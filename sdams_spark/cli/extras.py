"""Commands that need no store."""

from pathlib import Path

import click

from sdams_spark.cli import options
from sdams_spark.cli.job import Job
from sdams_spark.cli.options import command
from sdams_spark.cli.reading import READING

_SUITES = ("sdams", "ss-fe", "plus", "all-labels", "mixes", "stress")
_EXISTING = click.Path(exists=True, path_type=Path)


@command(options.flag("--output", "output", "The archive to write.", metavar="FILE.tar.gz"))
def pack(job: Job) -> None:
    """Pack this conda environment, with the spaCy model, for spark-submit's --archives.

    \b
    Example:
      sdams pack --output environment.tar.gz
    """
    from sdams_spark.cli.packing import pack_environment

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
