"""The nightly job in Airflow 3. It appends the day before, writes the page, and sends alerts."""

import os

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

CHECKOUT = os.environ.get("SDAMS_HOME", "/opt/sdams")
SUBMIT, CONFIG = "./submit.sh --properties-file conf/s3.properties", "--config conf/nightly.toml"
# A run that is started by hand, or by an asset, may have no logical date.
DAY = "{{ macros.ds_add((dag_run.logical_date or dag_run.run_after) | ds, -1) }}"

with DAG("sdams", schedule="0 2 * * *", max_active_runs=1, default_args={"cwd": CHECKOUT}) as dag:
    run = BashOperator(
        task_id="run",
        bash_command=f"{SUBMIT} run {CONFIG} --tag {DAY} --unlabeled s3://BUCKET/reviews/dt={DAY} "
        f"&& .venv/bin/sdams status {CONFIG} --require-published {DAY}",
    )
    page = BashOperator(task_id="page", bash_command=f"{SUBMIT} insights {CONFIG}")
    alerts = BashOperator(
        task_id="alerts",
        bash_command=f"{SUBMIT} alerts {CONFIG} --as-of {DAY} --notify @~/.sdams-notify",
        trigger_rule="all_done",  # Also when a gate refused the day.
    )
    run >> [page, alerts]
