"""The commands that choose reviews for a person to code or label."""

import shlex

from sdams_spark.cli.flags import READING, command, option
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo
from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import domain_name

_MAX_SUGGESTED = 5000


@command(
    option("input", "Reviews to draw from.", "[DOMAIN=]PATH"),
    option("output", "The sheet to write or extend: .csv or .xlsx.", "FILE"),
    option("store", "Without --themes, list this store's themes."),
    "run count themes llm.* show_personal_data overwrite seed",
    *READING,
)
def sample(job: Job) -> None:
    """Write a sheet of random reviews to code by theme. A larger --count extends it.

    The key for --llm-url, if it needs one, comes from $SDAMS_LLM_KEY.

    $ sdams sample --input hotels.csv --count 300 --themes themes.csv --output sheet.xlsx
    """
    from sdams_spark.sheet.job import SampleJob
    from sdams_spark.sheet.sheet import is_blank

    _, count, output = map(job.required, ("input", "count", "output"))
    sampling = SampleJob(job.settings, job.storage)
    store = job.store if job.settings.store else None
    sampling.run(job.readings(), store)
    rows, themes = sampling.sheet.reviews, sampling.themes_file
    blank = sum(map(is_blank, rows))
    echo(
        f"{output} has {len(rows):,} random reviews{', which is all' * (len(rows) < count)}: "
        f"{len(rows) - blank:,} coded and {blank:,} blank.\n"
        f"{'Code as many as you like, from the top. Then give' if blank else 'Give'} "
        "`insights` or `run` these flags:\n"
        f"  {shlex.join(['--coded', output, *(['--themes', themes] if themes else [])])}"
    )


@command(
    option("output", "The CSV file to write.", "FILE.csv"),
    "store run domain count overwrite show_personal_data seed",
)
def suggest(job: Job) -> None:
    """Write the reviews whose labels would help a domain's model most.

    $ sdams suggest --store store --domain hotels --count 100 --output to-label.csv
    """
    from sdams_spark.tables.spreadsheets import as_csv
    from sdams_spark.workflow.suggestions import suggest_reviews

    domain, count = domain_name(job.required("domain")), job.required("count")
    if count > _MAX_SUGGESTED:
        raise InputError(f"`suggest` writes at most {_MAX_SUGGESTED:,} reviews. Lower --count.")
    corpus, models, file = job.manifest.corpus, job.models, job.output_file()
    corpus.require(domain)
    table = suggest_reviews(job.warehouse, corpus, models, domain, job.settings)
    file.write(as_csv(table, for_excel=True))
    output = job.settings.output
    echo(
        f"Wrote {len(table):,} reviews to {output}"
        f"{', which is all that lack a label' if len(table) < count else ''}.\n"
        "Fill in each label as positive, negative or neutral, then add them:\n"
        f"  {shlex.join(['sdams', 'run', '--store', job.required('store'), '--append'])} "
        f"--labeled {shlex.quote(f'{domain}={output}')}"
    )
