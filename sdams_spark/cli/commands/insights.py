"""The commands that say what to fix: the page, and alerts."""

import sys
from concurrent.futures import ThreadPoolExecutor

from sdams_spark.cli.flags import DATE_ORDER, JSON, READING, command, option
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json
from sdams_spark.common.errors import InputError


@command(
    option("store", "The models. Without it, they are learned from the input."),
    option("input", metavar="[DOMAIN=]PATH"),
    option("output", "A folder for index.html and four CSV files.", "DIR"),
    "run insights.* show_personal_data overwrite themes coded only_given_themes seed",
    "score.use_global_model",
    DATE_ORDER,
    *READING,
)
def insights(job: Job) -> None:
    """Write a page on what to fix, where, since when, and what it costs.

    Ratings or labels are used if a column has a usual name for them, or a flag names it.

    $ sdams insights --input hotels.csv --output insights --by branch --date-column date
    """
    write_insights(job)


def write_insights(job: Job) -> None:
    from sdams_spark.insights.result import FILES

    job.required("input")
    output = job.output_files(FILES)
    if job.settings.run and not job.settings.store:
        raise InputError("--run needs the --store that holds it.")
    models, store = (job.models, job.store) if job.settings.store else (None, None)
    job.start_spark_while_importing("workflow.insights")
    from sdams_spark.insights.scan import warm_up_driver, warm_up_worker
    from sdams_spark.workflow.insights import insights_from

    with ThreadPoolExecutor() as meanwhile:  # Spark's planning leaves a core idle.
        meanwhile.submit(warm_up_worker, job.spark)
        meanwhile.submit(warm_up_driver)
        insights_from(job.readings(), models, store, job.settings).write(output)
    echo(f"Insights: {output.name}")


@command(
    option("input", "Dated reviews: the period to judge, and those before it."),
    "store run alerts.* show_personal_data score.use_global_model",
    JSON,
    DATE_ORDER,
    *READING,
)
def alerts(job: Job, json: bool) -> None:
    """Tell what is new or rising in the latest period.

    $ sdams alerts --store store --input app=reviews --date-column date --by version
    """
    from sdams_spark.alerts.delivery import Recipients

    chosen, inputs = job.settings.alerts, job.required("input")
    recipients, models = Recipients.of(chosen), job.input_models()
    job.start_spark_while_importing("alerts.job")
    from sdams_spark.alerts.job import find_alerts
    from sdams_spark.reviews.periods import period_name
    from sdams_spark.reviews.readings import open_inputs

    found = find_alerts(
        lambda pruning: open_inputs(job.spark, inputs, False, pruning.files), models, job.settings
    )
    for note in found.notes:
        echo(note, err=json)
    if json:
        echo_json({"alerts": [alert.as_json() for alert in found.alerts]})
    elif found.alerts:
        echo("\n\n".join(alert.as_text() for alert in found.alerts))
    elif found.judged:
        ends = dict.fromkeys((found.judged[0], found.judged[-1]))
        echo(f"No alerts for {' to '.join(period_name(e, chosen.period) for e in ends)}.")
    recipients.send(found.alerts)
    if found.alerts and chosen.fail_on_alert:
        sys.exit(4)
