import shutil

import pytest

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.corpus.clean import clean
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.job import load_settings
from sdams_spark.spark import executors
from sdams_spark.store.attempt import Attempt
from sdams_spark.workflow.update import Update
from tests.helpers import open_store, sample_rows, write_jsonl


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "store")


def live(store):
    return open_store(store).manifest()


def test_the_job_finds_the_words_that_flip(trained):
    models = api.load(trained)
    for word, up, down in [
        ("unpredictable", "films", "kitchen"),
        ("predictable", "kitchen", "films"),
        ("hot", "kitchen", "electronics"),
        ("quiet", "electronics", "films"),
    ]:
        assert models.score(up, [word])[0].score > 0 > models.score(down, [word])[0].score


def test_a_shrunken_domain_stops_the_run_unless_forced(sdams, store, tmp_path):
    before = live(store)
    books = write_jsonl(tmp_path / "books.jsonl", sample_rows("books", 300))
    command = ["refresh", "--store", store, f"--labeled=books={books}", "--tag", "night"]
    refusal = sdams(*command, code=3).err
    assert "'books' shrank from 500 to 300" in refusal and "'films' vanished" in refusal
    status = sdams("status", "--store", store, "--json").json
    assert status["run"] == before.id
    assert (status["history"][0]["outcome"], status["history"][0]["tag"]) == ("refused", "night")

    sdams(*command, "--force")
    assert list(live(store).corpus.domains) == ["books"] and live(store).models == before.models
    assert "-200" in sdams("status", "--store", store).out
    sdams("rollback", "--store", store)
    assert live(store) == before
    assert "no earlier run" in sdams("rollback", "--store", store, code=2).err


def test_an_unconverged_solver_stops_the_run(sdams, store):
    before = live(store)
    assert (
        "did not converge"
        in sdams("train", "--store", store, "--set=sdams.max_iterations=2", code=3).err
    )
    assert live(store) == before


def test_a_drop_on_the_check_file_stops_the_run(sdams, store, tmp_path):
    rows = [
        {"text": f"Quite {word}.", "label": y} for word, y in (("hot", 1), ("unpredictable", 0))
    ]
    check = f"--check=kitchen={write_jsonl(tmp_path / 'check.jsonl', rows)}"
    refusal = sdams("train", "--store", store, "--method", "source-only", check, code=3).err
    assert "'kitchen' fell from 1.000 to 0.000" in refusal


def test_a_target_is_trained_and_the_other_models_are_carried_forward(sdams, store):
    before = live(store)
    sdams("train", "--store", store, "--method", "ss-fe", "--target", " Books")
    after = live(store)
    assert (after.models["books"].method, after.models["films"]) == (
        "ss-fe",
        before.models["films"],
    )
    assert after.global_model == before.global_model
    assert api.load(store).score("books", ["A lovely, wonderful plot."])[0].label == "positive"
    assert api.load(store).lexicon("books").column_names[:3] == ["term", "weight", "group"]
    assert api.load(store, before.id).run == before.id
    assert "no domain 'cars'" in sdams("train", "--store", store, "--target", "cars", code=2).err


def test_overlapping_appends_both_arrive_and_clean_leaves_a_running_job_alone(
    sdams, spark, store, tmp_path, monkeypatch
):
    def appending(domain):
        path = write_jsonl(tmp_path / f"{domain}.jsonl", sample_rows(domain, 10, seed=1))
        return load_settings(None, {"unlabeled": [f"{domain}={path}"], "append": True})

    def publish(attempt, settings):
        readings = open_inputs(spark, settings.unlabeled, labeled=False)
        return Update(warehouse, attempt, "refresh", settings).publish(readings)

    def after_the_older_job(manifest):
        monkeypatch.undo()
        publish(older, appending("films"))
        assert clean(warehouse, keep=1).erased is None
        return newer.publish(manifest)

    warehouse = Warehouse(spark, open_store(store))
    with (
        Attempt(warehouse.store, "refresh", None) as older,
        Attempt(warehouse.store, "refresh", None) as newer,
    ):
        monkeypatch.setattr(newer, "publish", after_the_older_job)
        publish(newer, appending("kitchen"))
    domains = sdams("status", "--store", store, "--json").json["domains"]
    assert (domains["films"]["reviews"], domains["kitchen"]["reviews"]) == (510, 510)


def test_executors_that_differ_are_named(spark, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="executors cannot see"):
        executors.check_executors(spark, None, f"file:{tmp_path}/missing")
    monkeypatch.setattr("sdams_spark.__version__", "9.9")
    with pytest.raises(InputError, match=r"sdams is \S+ there and 9.9 here"):
        executors.check_executors(spark, "en_core_web_sm", f"file:{tmp_path}")
