"""conf/airflow_dag.py in real Airflow, with stand-ins for the commands that it calls."""

import os
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import ROOT
from tests.operations.processes import succeed

TWO_RUNS = """
from datetime import UTC, datetime
from airflow_dag import dag
for logical_date in (datetime(2026, 3, 1, 2, tzinfo=UTC), None):
    assert dag.test(logical_date=logical_date).state == "success"
"""


@pytest.mark.slow
def test_it_runs_with_a_logical_date_and_without(tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    python, calls = tmp_path / "venv/bin/python", tmp_path / "calls"
    elsewhere = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    succeed(python, "-m", "pip", "install", "--no-compile", "apache-airflow>=3,<4", env=elsewhere)
    for path in (tmp_path / "submit.sh", tmp_path / ".venv/bin/sdams"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\necho "$@" >> {calls}\n')
        path.chmod(0o755)
    variables = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(ROOT / "conf"),
        "SDAMS_HOME": str(tmp_path),
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "conf"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    }
    succeed(python, "-m", "airflow", "db", "migrate", env=variables)
    started = datetime.now(UTC)
    succeed(python, "-c", TWO_RUNS, env=variables)

    lines = calls.read_text().splitlines()
    yesterdays = {str(each.date() - timedelta(1)) for each in (started, datetime.now(UTC))}
    assert len(lines) == 8
    for night, days in ((lines[:4], {"2026-02-28"}), (lines[4:], yesterdays)):
        for flag in ("--tag ", "dt=", "--require-published ", "--as-of "):
            assert "\n".join(night).partition(flag)[2][:10] in days
