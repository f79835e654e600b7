"""Real processes that are killed, run out of disk, or overlap."""

import shutil
import subprocess

import pytest

from sdams_spark import api
from tests.corpus.stored import stored_counts
from tests.helpers import open_store, sample_rows, write_jsonl
from tests.operations.processes import BIN, QUICK, started, wait_for

# Each is a file or folder whose appearance marks a stage of `run`.
STAGES = [
    "log/*.started",
    "log/*.built-on-*",
    "runs/*/work/rows/_temporary",
    "runs/*/work/changes/_temporary",
    "corpora/*/members/_temporary",
    "texts/*/_temporary",
    "texts/*.done",
    "annotations/*/*/chunk=*",
    "annotations/*/*.done",
    "runs/*/work/pairs",
    "corpora/*/pairs/_temporary",
    "corpora/*/words/_temporary",
    "corpora/*/top_pairs",
    "corpora/*/top_words",
    "runs/*/models",
    "runs/*/report.html",
    "runs/*/manifest.json",
    "log/*.published",
]
IN_EVERY_TEST_RUN = ("annotations/*/*.done", "runs/*/models")


def appending(store, folder, domain="films"):
    path = write_jsonl(folder / f"{domain}.jsonl", sample_rows(domain, 40, seed=1))
    return [
        "run",
        "--store",
        store,
        "--append",
        f"--unlabeled={domain}={path}",
        "--set=limits.chunk_reviews=20",
    ]


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "store")


@pytest.fixture(scope="module")
def expected(sdams, trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    sdams(*appending(store := shutil.copytree(trained, folder / "store"), folder))
    return stored_counts(store)


def assert_whole(store):
    opened = open_store(store)
    opened.verify(opened.manifest())
    assert api.load(store).score("kitchen", ["Sharp"])[0].label == "positive"


@pytest.mark.parametrize(
    "stage",
    [s if s in IN_EVERY_TEST_RUN else pytest.param(s, marks=pytest.mark.slow) for s in STAGES],
)
def test_a_kill_leaves_a_whole_run_and_the_next_succeeds(sdams, store, tmp_path, expected, stage):
    command, before, old = appending(store, tmp_path), stored_counts(store), set(store.glob(stage))
    with started(BIN / "sdams", *command, *QUICK) as job:
        wait_for(lambda: appeared(store, stage, old), job)
    assert_whole(store)
    outcome = open_store(store).events().history()[0].outcome
    assert stored_counts(store) == {"killed": before, "published": expected}[outcome]
    sdams(*command)
    assert stored_counts(store) == expected


def appeared(store, pattern, old):
    try:
        return set(store.glob(pattern)) - old
    except FileNotFoundError:  # The job removed a folder during the search.
        return False


@pytest.mark.slow
def test_a_full_disk(sdams, trained, tmp_path, expected):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).returncode:
        pytest.skip("Mounting a small disk needs root.")
    try:
        needed = 0  # Known after the first turn, which leaves no room at all.
        for share in (0, 0.1, 0.5, 0.9):
            store = shutil.copytree(trained, disk / "store")
            free = shutil.disk_usage(disk).free
            (disk / "filler").write_bytes(bytes(free - int(share * needed)))
            assert "disk is full" in sdams(*appending(store, tmp_path), code=1).err
            assert_whole(store)
            (disk / "filler").unlink()
            sdams(*appending(store, tmp_path))
            assert stored_counts(store) == expected
            needed = needed or free - shutil.disk_usage(disk).free
            shutil.rmtree(store)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.slow
def test_two_runs_at_once(store, tmp_path):
    films, kitchen = (appending(store, tmp_path, domain) for domain in ("films", "kitchen"))
    with (
        started(BIN / "sdams", *films, *QUICK) as one,
        started(BIN / "sdams", *kitchen, *QUICK) as other,
    ):
        codes = {"films": one.wait(), "kitchen": other.wait()}
    assert_whole(store)
    assert sorted(codes.values()) in ([0, 0], [0, 3])
    domains = open_store(store).manifest().corpus.domains
    assert all(domains[name].reviews == (500 if code else 540) for name, code in codes.items())
