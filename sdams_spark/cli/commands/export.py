from collections.abc import Iterator
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    import pyarrow as pa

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
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.themes.theme_file import exported_themes

    domain, output = domain_name(job.required("domain")), job.output_file()
    language = job.settings.read.language
    if what == "themes":
        tables = iter([exported_themes(domain, job.models.languages(domain).values())])
    elif what == "lexicon":
        tables = iter([job.models.lexicon_table(domain, language)])
    else:
        tables = graph_tables(job.store, job.manifest.corpus, domain)
    if what != "themes" and not job.settings.show_personal_data:
        main = "en" if what == "graph" else next(iter(job.models.languages(domain)))
        tables = (_masked(table, language or main) for table in tables)
    sizes: list[int] = []

    def chunks() -> Iterator[bytes]:
        for table in tables:
            yield as_csv(table, for_excel=what == "themes", header=not sizes)
            sizes.append(len(table))

    output.write(chunks())
    click.echo(f"Wrote {sum(sizes):,} rows to {job.settings.output}.")


def _masked(table: "pa.Table", language: str) -> "pa.Table":
    """A model that an earlier release trained may have personal details among its terms."""
    import pyarrow as pa

    from sdams_spark.privacy.masking import mask_term

    has_several = "language" in table.column_names
    languages = table["language"].to_pylist() if has_several else [language] * len(table)
    for at, name in enumerate(table.column_names):
        if name in ("term", "term_a", "term_b"):
            masked = list(map(mask_term, table[name].to_pylist(), languages))
            table = table.set_column(at, name, pa.array(masked, pa.string()))
    return table
