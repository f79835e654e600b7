from pathlib import Path

import click

from sdams_spark.cli.flags.options import OVERWRITE, SEED, command, flag, own
from sdams_spark.cli.flags.reading import READING
from sdams_spark.cli.job import Job

_SUITES = ("sdams", "ss-fe", "plus", "all-labels", "mixes", "stress")
_EXISTING = click.Path(exists=True, path_type=Path)


@command(
    own("--data", "A folder in Blitzer's layout, or a table.", type=_EXISTING, required=True),
    own("--pools", "A folder with a file of unlabeled text for each domain.", type=_EXISTING),
    flag("--output", "output", "A local folder for the results.", metavar="DIR"),
    own(
        "--suite",
        "What to run. Repeats.",
        type=click.Choice(_SUITES),
        multiple=True,
        default=_SUITES[:4],
        show_default=True,
    ),
    own("--draws", "Samples of labels.", type=click.IntRange(1), default=10, show_default=True),
    OVERWRITE,
    SEED,
    *READING,
)
def benchmark(job: Job, data: Path, pools: Path | None, suite: tuple[str, ...], draws: int) -> None:
    """Rerun the papers' experiments, on body text only. It resumes if interrupted.

    \b
    Example:
      sdams benchmark --data data/blitzer --pools data/pools --output results
    """
    from sdams_spark.experiments.suites.registry import run_suites

    output = Path(job.required("output"))
    for page in run_suites(suite, data, pools, output, draws, job.settings, lambda: job.spark):
        click.echo(page)
