import click

from sdams_spark.cli.flags.options import (
    OVERWRITE,
    RUN,
    SHOW_PERSONAL_DATA,
    STORE,
    command,
    output_flag,
)
from sdams_spark.cli.job import Job


@command(STORE, RUN, output_flag("The page to write.", "FILE.html"), OVERWRITE, SHOW_PERSONAL_DATA)
def report(job: Job) -> None:
    """Write a self-contained HTML page about a run.

    \b
    Example:
      sdams report --store store --output report.html
    """
    from sdams_spark.corpus.reviews import StoredReviews
    from sdams_spark.corpus.samples import collect_domains, sample_sizes
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.report.page import render_report
    from sdams_spark.report.words import SAMPLED_REVIEWS

    corpus, output = job.manifest.corpus, job.output_file()
    caps = {"max_labeled": SAMPLED_REVIEWS, "max_unlabeled": SAMPLED_REVIEWS}
    sizes, _ = sample_sizes(corpus, job.settings.limits.model_copy(update=caps), corpus.domains)
    reviews = StoredReviews(Warehouse(job.spark, job.store), corpus)
    samples = collect_domains(reviews, sizes, job.settings.seed)
    page = render_report(job.store, job.manifest, samples, job.settings.show_personal_data)
    output.write(page.encode())
    click.echo(f"Wrote {job.settings.output}.")
