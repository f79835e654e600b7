import shlex

import click

from sdams_spark.cli.flags.options import (
    DOMAIN,
    OVERWRITE,
    RUN,
    SEED,
    SHOW_PERSONAL_DATA,
    STORE,
    command,
    flag,
    output_flag,
)
from sdams_spark.cli.job import Job
from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import domain_name

_MAX_COUNT = 5000


@command(
    STORE,
    RUN,
    DOMAIN,
    flag("--count", "count", "How many reviews.", type=int, metavar="N"),
    output_flag("The CSV file to write.", "FILE.csv"),
    OVERWRITE,
    SHOW_PERSONAL_DATA,
    SEED,
)
def suggest(job: Job) -> None:
    """Write the reviews whose labels would help a domain's model most.

    \b
    Example:
      sdams suggest --store store --domain hotels --count 100 --output to-label.csv
    """
    from sdams_spark.corpus.warehouse import Warehouse
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.workflow.suggestions import suggest_reviews

    domain, count = domain_name(job.required("domain")), job.required("count")
    if count > _MAX_COUNT:
        raise InputError(f"`suggest` writes at most {_MAX_COUNT:,} reviews. Lower --count.")
    corpus, models, file = job.manifest.corpus, job.models, job.output_file()
    corpus.require(domain)
    table = suggest_reviews(Warehouse(job.spark, job.store), corpus, models, domain, job.settings)
    file.write(as_csv(table, for_excel=True))
    output = job.settings.output
    click.echo(
        f"Wrote {len(table):,} reviews to {output}"
        f"{', which is all that lack a label' if len(table) < count else ''}.\n"
        "Fill in each label as positive, negative or neutral, then add them:\n"
        f"  {shlex.join(['sdams', 'run', '--store', job.required('store'), '--append'])} "
        f"--labeled {shlex.quote(f'{domain}={output}')}"
    )
