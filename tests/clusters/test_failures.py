"""Whatever dies or overlaps on YARN, no review is lost or counted twice."""

import re
from pathlib import Path

import pytest

from tests.clusters import nights
from tests.corpus.stored import assert_equals_a_plain_python_count
from tests.operations.processes import wait_for


@pytest.fixture
def place(new_place):
    return new_place("hdfs", "cluster")


def wait_for_a_write(job, pattern):
    """Until the NameNode's audit log shows that such a file was created."""
    with (job.servers.folder / "namenode.log").open(errors="replace") as log:
        created = re.compile(rf"cmd=create\tsrc={pattern}\t")
        wait_for(lambda: created.search("".join(log.readlines())), job.process, seconds=1500)


def test_a_container_is_killed_in_mid_parse(place, local_first):
    call = nights.first_run(f"{place.uri}/inputs", f"{place.uri}/store")
    with place.submitted(*call, conf={"executor.cores": 1}) as job:
        # The first of the parse's three tasks has begun to write.
        wait_for_a_write(job, rf"/{place.name}/store/annotations/\S+/part-\S+")
        (executor,) = job.containers("YarnCoarseGrainedExecutorBackend")
        pythons = [each for each in executor.children(recursive=True) if "python" in each.name()]
        assert pythons and all(place.servers.folder in Path(p.exe()).parents for p in pythons)
        executor.kill()
        job.wait()
    ends = [each["Task End Reason"]["Reason"] for each in job.events if "Task End Reason" in each]
    assert "ExecutorLostFailure" in ends
    store = place.get("store")
    assert_equals_a_plain_python_count(store, nights.FIRST)
    nights.assert_same_run(store, local_first)


def test_yarn_retries_a_driver_that_is_killed_once_it_has_counted(place, local_first, local_second):
    call = nights.append(f"{place.uri}/inputs", place.put(local_first, "store"))
    (before,) = (each.name for each in (local_first / "corpora").iterdir())
    with place.submitted(*call, conf={"yarn.maxAppAttempts": 2}) as job:
        wait_for_a_write(job, rf"/{place.name}/store/corpora/(?!{before})\S+/words/\S+")
        (driver,) = job.containers("yarn.ApplicationMaster")
        driver.kill()
        job.wait()
    store = place.get("store")
    assert nights.outcomes(store) == ["published", "killed", "published"]
    assert_equals_a_plain_python_count(store, nights.FIRST + nights.SECOND)
    nights.assert_same_run(store, local_second)


def test_two_runs_overlap(place, local_first):
    uri = place.put(local_first, "store")
    calls = [nights.append(f"{place.uri}/inputs", uri, night) for night in ("second", "third")]
    with place.submitted(*calls[0]) as one, place.submitted(*calls[1]) as other:
        jobs = [one.wait(code=None), other.wait(code=None)]
    events = rf"cmd=create\tsrc=/{place.name}/store/log/([^.]+)\.(started|published|superseded)\t"
    found = list(dict.fromkeys(re.findall(events, place.servers.log("namenode"))))
    assert [event for _, event in found[-4:-2]] == ["started", "started"], "They did not overlap."

    # If the newer finished first, the older has published nothing, and asks to be run again.
    for job, call in zip(jobs, calls, strict=True):
        if job.process.returncode:
            assert "Run it again" in job.output, job.output[-5000:]
            place.run(*call)
    store = place.get("store")
    assert nights.outcomes(store).count("published") == 3
    assert_equals_a_plain_python_count(store, nights.FIRST + nights.SECOND + nights.THIRD)
