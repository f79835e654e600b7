from collections.abc import Iterator

import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL
from sdams_spark.cli.flags.options import (
    DOMAIN,
    OVERWRITE,
    RUN,
    SHOW_PERSONAL_DATA,
    STORE,
    argument,
    command,
    output_flag,
)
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
    OVERWRITE,
    SHOW_PERSONAL_DATA,
    GLOBAL_MODEL,
    LANGUAGE,
)
def export(job: Job, what: str) -> None:
    """Write a domain's themes, its term weights or its sentiment graph as CSV.

    \b
    Example:
      sdams export themes --store store --domain hotels --output themes.csv
      sdams export lexicon --store store --domain hotels --output lexicon.csv
    """
    from sdams_spark.store.graph_export import graph_tables
    from sdams_spark.store.masked_exports import masked_graph, masked_lexicon
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.themes.theme_file import exported_themes, masked

    domain, output = domain_name(job.required("domain")), job.output_file()
    language, is_shown = job.settings.read.language, job.settings.show_personal_data
    if what == "themes":
        lists, is_masked = job.models.theme_lists(domain), not job.settings.show_personal_data
        tables = iter([exported_themes(domain, [masked(t) if is_masked else t for t in lists])])
    elif what == "lexicon":
        table = job.models.lexicon_table(domain, language)
        models = job.models.languages(domain)
        records = [each.record for code, each in models.items() if language in (None, code)]
        tables = iter([table if is_shown else masked_lexicon(table, records, job.store)])
    else:
        tables = graph_tables(job.store, job.manifest.corpus, domain)
        tables = tables if is_shown else map(masked_graph, tables)
    sizes: list[int] = []

    def chunks() -> Iterator[bytes]:
        for table in tables:
            yield as_csv(table, for_excel=what == "themes", header=not sizes)
            sizes.append(len(table))

    output.write(chunks())
    click.echo(f"Wrote {sum(sizes):,} rows to {job.settings.output}.")
