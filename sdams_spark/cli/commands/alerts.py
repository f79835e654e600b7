import sys
from json import dumps

import click

from sdams_spark.cli.flags.models import GLOBAL_MODEL
from sdams_spark.cli.flags.options import (
    JSON,
    RUN,
    SHOW_PERSONAL_DATA,
    STORE,
    command,
    flag,
    inputs_flag,
    one_of,
    switch,
)
from sdams_spark.cli.flags.reading import DATE_ORDER, READING
from sdams_spark.cli.job import Job
from sdams_spark.settings.sections import AlertPeriod

_ALERTED = 4


@command(
    STORE,
    RUN,
    inputs_flag("input", "Dated reviews: the period to judge, and those before it."),
    flag("--date-column", "alerts.date_column", "The column with the dates.", metavar="COLUMN"),
    flag("--by", "alerts.by", "Watch each group in this column too.", metavar="COLUMN"),
    flag("--period", "alerts.period", "By default, day.", type=one_of(AlertPeriod)),
    flag("--as-of", "alerts.as_of", "Judge this day's period, not the last.", metavar="YYYY-MM-DD"),
    flag("--since", "alerts.since", "Replay each period from this day on.", metavar="YYYY-MM-DD"),
    flag(
        "--notify",
        "alerts.notify",
        "An Apprise URL to send alerts to, or @FILE of them. Repeats. By default, $SDAMS_NOTIFY.",
        multiple=True,
        metavar="URL",
    ),
    switch("--fail-on-alert", "alerts.fail_on_alert", f"Exit with {_ALERTED} if there is one."),
    SHOW_PERSONAL_DATA,
    JSON,
    DATE_ORDER,
    GLOBAL_MODEL,
    *READING,
)
def alerts(job: Job, json: bool) -> None:
    """Tell what is new or rising in the latest period.

    \b
    Example:
      sdams alerts --store store --input app=reviews --date-column date --by version
    """
    from sdams_spark.alerts.delivery import Recipients
    from sdams_spark.alerts.job import find_alerts
    from sdams_spark.reviews.periods import period_name
    from sdams_spark.reviews.readings import open_inputs

    chosen, inputs = job.settings.alerts, job.required("input")
    recipients, models = Recipients.of(chosen), job.models.for_inputs(inputs)
    found = find_alerts(
        lambda pruning: open_inputs(job.spark, inputs, False, pruning.files), models, job.settings
    )
    for note in found.notes:
        click.echo(note, err=json)
    if json:
        click.echo(dumps({"alerts": [alert.as_json() for alert in found.alerts]}, indent=2))
    elif found.alerts:
        click.echo("\n\n".join(alert.as_text() for alert in found.alerts))
    elif found.judged:
        ends = dict.fromkeys((found.judged[0], found.judged[-1]))
        click.echo(f"No alerts for {' to '.join(period_name(e, chosen.period) for e in ends)}.")
    recipients.send(found.alerts)
    if found.alerts and chosen.fail_on_alert:
        sys.exit(_ALERTED)
