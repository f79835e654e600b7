import click

from sdams_spark.cli.commands.insights import write_insights
from sdams_spark.cli.flags.options import OVERWRITE, command, flag
from sdams_spark.cli.job import Job
from sdams_spark.cli.publishing import publish_and_tell
from sdams_spark.settings.job import load_settings


@command(flag("--store", "store", "By default, demo-store.", metavar="DIR"), OVERWRITE)
def demo(job: Job) -> None:
    """Run the whole job on a small synthetic sample.

    \b
    Example:
      sdams demo --store demo-store
    """
    from sdams_spark.cli import sample
    from sdams_spark.store.output_files import OutputFiles

    location = job.settings.store or "demo-store"
    names = [f"{domain}.csv" for domain in sample.DOMAINS]
    samples = OutputFiles(
        job.storage(f"{location}/sample"), names, job.settings.input_paths(), job.settings.overwrite
    )
    samples.write(*(sample.as_csv(domain).encode() for domain in sample.DOMAINS))
    files: dict[str, list[str]] = {"labeled": [], "unlabeled": []}
    for domain in sample.DOMAINS:
        kind = "unlabeled" if domain in sample.UNLABELED else "labeled"
        files[kind].append(f"{domain}={location}/sample/{domain}.csv")
    given = job.settings.model_dump(exclude_unset=True) | {"spark": job.settings.spark}
    job = Job(load_settings(None, given | files | {"store": location}))
    publish_and_tell(job, "run")

    click.echo("\nThe same words, in different domains:")
    for domain, text in sample.SENTENCES:
        (result,) = job.models.score(domain, [text])
        assert result is not None
        click.echo(f"  {domain:<12}{result.label}  {result.score:+6.2f}  {text}")
    click.echo("\nThe sample is synthetic: it was made from templates, and measures nothing.")

    shown = {
        "store": location,
        "input": [f"kitchen={location}/sample/kitchen.csv"],
        "output": f"{location}/insights",
        "insights": {"by": "shop", "date_column": "date", "period": "month"},
    }
    write_insights(Job(load_settings(None, given | shown)))
