"""The commands that need no reviews of the user's: the demo, the experiments and the download."""

from pathlib import Path

import click

from sdams_spark.cli.commands.insights import write_insights
from sdams_spark.cli.commands.runs import publish_and_tell
from sdams_spark.cli.flags import READING, command, option, own
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo
from sdams_spark.common.errors import SdamsError
from sdams_spark.settings.job import load_settings

_SUITES = click.Choice(["sdams", "ss-fe", "plus", "all-labels", "mixes", "stress"])
_USUAL_SUITES = _SUITES.choices[:4]
_EXISTING = click.Path(exists=True, path_type=Path)


@command(option("store", "By default, demo-store."), "overwrite")
def demo(job: Job) -> None:
    """Run the whole job on a small synthetic sample.

    $ sdams demo --store demo-store
    """
    from sdams_spark.cli import sample

    location = job.settings.store or "demo-store"
    names = [f"{domain}.csv" for domain in sample.DOMAINS]
    samples = job.output_files(names, f"{location}/sample")
    samples.write(*(sample.as_csv(domain).encode() for domain in sample.DOMAINS))
    files: dict[str, list[str]] = {"labeled": [], "unlabeled": []}
    for domain in sample.DOMAINS:
        kind = "unlabeled" if domain in sample.UNLABELED else "labeled"
        files[kind].append(f"{domain}={location}/sample/{domain}.csv")
    given = job.settings.model_dump(exclude_unset=True) | {"spark": job.settings.spark}
    job = Job(load_settings(None, given | files | {"store": location}))
    publish_and_tell(job, "run")

    echo("\nThe same words, in different domains:")
    for domain, text in sample.SENTENCES:
        (result,) = job.models.score(domain, [text])
        assert result is not None
        echo(f"  {domain:<12}{result.label}  {result.score:+6.2f}  {text}")
    echo("\nThe sample is synthetic: it was made from templates, and measures nothing.")

    shown = {
        "store": location,
        "input": [f"kitchen={location}/sample/kitchen.csv"],
        "output": f"{location}/insights",
        "insights": {"by": "shop", "date_column": "date", "period": "month"},
    }
    write_insights(Job(load_settings(None, given | shown)))


@command(
    own("--data", "A folder in Blitzer's layout, or a table.", type=_EXISTING, required=True),
    own("--pools", "A folder with a file of unlabeled text for each domain.", type=_EXISTING),
    own("--suite", "What to run. Repeats.", type=_SUITES, multiple=True, default=_USUAL_SUITES),
    own("--draws", "Samples of labels.", type=click.IntRange(1), default=10),
    option("output", "A local folder for the results.", "DIR"),
    "overwrite seed",
    *READING,
)
def benchmark(job: Job, data: Path, pools: Path | None, suite: tuple[str, ...], draws: int) -> None:
    """Rerun the papers' experiments, on body text only. It resumes if interrupted.

    $ sdams benchmark --data data/blitzer --pools data/pools --output results
    """
    from sdams_spark.experiments.benchmark import run_suites

    output = Path(job.required("output"))
    for page in run_suites(suite, data, pools, output, draws, job.settings, lambda: job.spark):
        echo(str(page))


@command()
def download(job: Job) -> None:
    """Fetch the sentence encoder that helps to learn themes. No other command downloads it.

    $ sdams download
    $ sdams download --set encoder.model=sentence-transformers/all-MiniLM-L12-v2
    """
    from sdams_spark.themes import encoder

    model = job.settings.encoder.model
    try:
        folder = encoder.download(model)
    except (OSError, ValueError) as error:
        raise SdamsError(f"'{model}' cannot be fetched from huggingface.co: {error}") from error
    echo(f"The encoder {model} is in {folder}.")
