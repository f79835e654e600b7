from collections.abc import Iterator

import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL
from sdams_spark.cli.flags.options import DOMAIN, RUN, STORE, argument, command, output_flag
from sdams_spark.cli.flags.reading import LANGUAGE
from sdams_spark.cli.job import Job
from sdams_spark.settings.inputs import domain_name

_TABLES = ("themes", "lexicon", "graph")


@command(
    argument("what", type=click.Choice(_TABLES), metavar="|".join(_TABLES)),
    STORE,
    RUN,
    DOMAIN,
    output_flag("The CSV file to write.", "FILE.csv"),
    GLOBAL_MODEL,
    LANGUAGE,
)
def export(job: Job, what: str) -> None:
    """Write a domain's themes, its term weights or its sentiment graph as CSV.

    \b
    Example:
      sdams export themes --store store --domain hotels --output themes.csv
      sdams export lexicon --store store --domain hotels --output hotels.csv
    """
    from sdams_spark.store.graph_export import graph_tables
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.themes.theme_file import exported_themes

    domain, _ = domain_name(job.required("domain")), job.required("output")
    if what == "themes":
        tables = iter([exported_themes(domain, job.models.languages(domain).values())])
    elif what == "lexicon":
        tables = iter([job.models.lexicon_table(domain, job.settings.read.language)])
    else:
        tables = graph_tables(job.store, job.manifest.corpus, domain)
    sizes: list[int] = []

    def chunks() -> Iterator[bytes]:
        for table in tables:
            yield as_csv(table, for_excel=what == "themes", header=not sizes)
            sizes.append(len(table))

    output = job.write_output(chunks())
    click.echo(f"Wrote {sum(sizes):,} rows to {output}.")
