import json
import shutil
import threading
from pathlib import Path

import pytest

from sdams_spark import api
from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.store.attempt import Attempt, SupersededError
from sdams_spark.store.storage import open_storage
from tests.helpers import open_store

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "a store")


def publish(attempt, base):
    manifest = base.model_copy(update={"id": attempt.id})
    models = {name: attempt.store.model(base, record) for name, record in base.models.items()}
    attempt.store.add_models(manifest, models, attempt.store.model(base, base.global_model))
    return attempt.publish(manifest)


def test_an_older_run_never_replaces_a_newer_one(folder):
    store = open_store(folder)
    with pytest.raises(SupersededError), Attempt(store, "run", None) as older:
        base = older.take_base()
        with Attempt(store, "run", None) as newer:
            assert publish(newer, newer.take_base())
        publish(older, base)
    assert store.events().current == newer.id and store.events().outcome(older.id) == "superseded"


def test_of_two_runs_that_finish_together_the_newer_waits_and_builds_again(folder):
    store = open_store(folder)
    with Attempt(store, "run", None) as older, Attempt(store, "run", None) as newer:
        base = newer.take_base()
        store.events().record(older.id, "ready")
        threading.Timer(0.3, store.events().record, (older.id, "published")).start()
        assert not publish(newer, base)
        assert store.events().current == older.id and not store.events().has(newer.id, "ready")


def test_the_store_tells_a_scheduler_how_each_run_ended(folder):
    store = open_store(folder)
    with pytest.raises(InputError), Attempt(store, "run", "night-1"):
        raise InputError("The input is missing.")
    with Attempt(store, "run", "night-2") as dead:
        assert store.events().history()[0].outcome == "running"
        lease = folder / "log" / f"{dead.id}.started"
        lease.write_text(json.dumps(json.loads(lease.read_text()) | {"pid": 2**22 + 1}))
        lines = [(line.tag, line.outcome, line.detail) for line in store.events().history()[:2]]
    assert lines == [("night-2", "killed", ""), ("night-1", "failed", "The input is missing.")]


def test_a_scheduler_can_ask_by_exit_code_whether_a_tag_was_published(sdams, folder):
    store, ask = open_store(folder), ["status", "--store", folder, "--require-published", "night"]
    assert "No job with the tag 'night'" in sdams(*ask, code=3).err
    with Attempt(store, "run", "night") as attempt:
        assert "'running'" in sdams(*ask, code=3).err
        publish(attempt, attempt.take_base())
    sdams(*ask)
    with pytest.raises(InputError), Attempt(store, "run", "night"):
        raise InputError("The input is missing.")
    assert "'failed'. The input is missing." in sdams(*ask, code=3).err


def test_going_back_follows_the_live_runs_ancestry(sdams, folder):
    def published():
        with Attempt(store, "run", None) as attempt:
            assert publish(attempt, attempt.take_base())
        return attempt.id

    def rolled_back():
        sdams("rollback", "--store", folder)
        return store.events().current

    store = open_store(folder)
    first, second = store.events().published
    good, _rejected = published(), published()
    assert rolled_back() == good
    newest = published()
    (folder / "runs" / newest / "manifest.json").write_text("")  # As a power cut may leave it.
    with Attempt(store, "rollback", None) as attempt:
        assert attempt.roll_back(None) == good
    with pytest.raises(InputError, match="damaged"), Attempt(store, "rollback", None) as attempt:
        attempt.roll_back(newest)
    assert [rolled_back(), rolled_back()] == [second, first]


def test_a_job_does_not_wait_for_its_turn_without_limit(folder, monkeypatch):
    monkeypatch.setattr("sdams_spark.store.attempt._PATIENCE_SECONDS", 0)
    store = open_store(folder)
    with (
        Attempt(store, "run", None) as stuck,
        stuck.turn(),
        pytest.raises(SdamsError, match=f"Job {stuck.id} has held the store"),
        Attempt(store, "run", None),
    ):
        pass


@pytest.mark.parametrize(
    ("pattern", "content", "cause"),
    [
        ("store.json", '{"format": 5}', "format 5.*Upgrade"),
        ("runs/*/manifest.json", '{"format": 1, "id', "damaged.*cannot be parsed"),
        ("runs/*/models/*", "PAR1", "damaged.*checksum"),
        ("runs/*/models/*", None, "damaged.*is missing"),
        ("corpora/*/pairs/*.parquet", None, "damaged.*lost files"),
    ],
)
def test_a_damaged_or_newer_store_is_refused_with_its_cause(folder, pattern, content, cause):
    for file in folder.glob(pattern):
        file.write_text(content) if content else file.unlink()
    with pytest.raises(InputError, match=cause):
        store = open_store(folder)
        store.verify(store.manifest())


def test_a_store_of_format_1_scores_as_it_did():
    """Never regenerate these files: they stand for the stores that users hold."""
    models = api.load(FORMAT_1)
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text())
    assert expected
    for domain, text, score, probability in expected:
        (found,) = models.score(domain, [text])
        assert (found.score, found.probability) == pytest.approx((score, probability))


def test_hadoops_file_system_serves_as_storage(spark, tmp_path):
    spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.test.link./data", tmp_path.as_uri())
    storage = open_storage("viewfs://test/data/store", lambda: spark)
    storage.write("log/a", b"\x00\xff")
    assert storage.read("log/a") == (tmp_path / "store/log/a").read_bytes() == b"\x00\xff"
    assert [(entry.name, entry.size) for entry in storage.entries("log")] == [("a", 2)]
    storage.delete("log")
    assert storage.entries("log") == []
    with pytest.raises(FileNotFoundError):
        storage.read("log/a")
