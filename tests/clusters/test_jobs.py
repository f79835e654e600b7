"""Each job on YARN gives what it gives in local mode."""

import re

import pandas as pd
import pytest

from sdams_spark import api
from tests.alerts import servers as recipients
from tests.clusters import nights
from tests.clusters.jobs import is_loopback, listening
from tests.clusters.servers import SECRET
from tests.corpus.stored import assert_equals_a_plain_python_count
from tests.helpers import open_store


@pytest.fixture(scope="module", params=["hdfs-client", "hdfs-cluster", "s3-cluster"])
def place(request, new_place):
    return new_place(*request.param.split("-"))


@pytest.fixture(scope="module")
def paths(place):
    return f"{place.uri}/inputs", f"{place.uri}/store"


@pytest.fixture(scope="module")
def first(place, paths):
    place.run(*nights.first_run(*paths))
    return place.get("store")


@pytest.fixture(scope="module")
def second(place, paths, first):
    return place.run(*nights.append(*paths)), place.get("store")


def test_every_server_listens_on_loopback_alone(servers):
    found = listening(servers.processes())
    assert {pid for pid, _ in found} >= set(servers.pids.values())
    assert all(is_loopback(address) for _, address in found)


def test_run(first, local_first):
    assert_equals_a_plain_python_count(first, nights.FIRST)
    nights.assert_same_run(first, local_first)


def test_append_with_a_delta_table_and_the_users_own_files(second, local_second):
    job, store = second
    assert_equals_a_plain_python_count(store, nights.FIRST + nights.SECOND)
    nights.assert_same_run(store, local_second)
    # A driver in a container has the encoder from the archive alone.
    assert "Finding the themes" in job.output and nights.NO_ENCODER not in job.output
    nights.assert_same_themes(store, local_second)
    assert len(open_store(store).coded_rows(open_store(store).manifest())) == 60
    # On one machine an executor could read a file of the driver's, which on a cluster it cannot.
    plans = "".join(event.get("physicalPlanDescription", "") for event in job.events)
    assert set(re.findall(r"Location: \w+ \[(\w+):", plans)) in ({"hdfs"}, {"hdfs", "s3"})


def test_score(place, paths, second, sdams, tmp_path):
    place.run(*nights.score(*paths, f"{place.uri}/scored"))
    sdams(*nights.score(place.gateway / "inputs", second[1], tmp_path / "scored"))
    ours, theirs = (
        pd.read_parquet(folder).sort_values(["text", "date"], ignore_index=True)
        for folder in (place.get("scored"), tmp_path / "scored")
    )
    assert len(ours) == 500
    pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=1e-9)


def test_insights(place, paths, second, sdams, tmp_path):
    place.run(*nights.insights(*paths, f"{place.uri}/page"))
    sdams(*nights.insights(place.gateway / "inputs", second[1], tmp_path))
    page = place.get("page")
    assert "Boiling" in (page / "themes.csv").read_text()
    for table in tmp_path.glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(page / table.name), pd.read_csv(table))
    html = (page / "index.html").read_text()
    assert "I told" in html and nights.PERSON not in html


def test_alerts_arrive_and_no_log_has_a_secret(place, paths, second, sdams):
    with recipients.webhook() as (url, messages):
        job = place.run(*nights.alerts(*paths), variables={"SDAMS_NOTIFY": url})
        sdams(*nights.alerts(place.gateway / "inputs", second[1]), "--notify", url)
    ours, theirs = messages
    assert ours == theirs and "siren" in ours["message"] and "siren" in job.output

    folder = place.servers.folder
    logs = [*job.folder.rglob("*"), *folder.glob("*.log"), *folder.glob("containers/**/*")]
    assert {"launch_container.sh", "stdout", "stderr"} <= {log.name for log in logs} and job.events
    secrets = re.compile(f"{recipients.SECRET}|{SECRET}".encode())
    assert not [log for log in logs if log.is_file() and secrets.search(log.read_bytes())]
    assert "sdams-notify" not in place.servers.dfs("-ls", "-R", "/user")


def test_rollback(place, second, local_first):
    place.run("rollback", "--store", place.put(second[1], "back"))
    nights.assert_same_run(place.get("back"), local_first)


def test_clean(place, second, local_second):
    job = place.run("clean", "--store", place.put(second[1], "cleaned"), "--keep", 1)
    assert "Kept 1 runs, and removed 1." in job.output
    store = place.get("cleaned")
    assert [each.name for each in (store / "runs").iterdir()] == [api.load(second[1]).run]
    nights.assert_same_run(store, local_second)
