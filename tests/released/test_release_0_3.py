"""A store of format 3, and its results. Its user renamed, merged and hid themes in `themes.csv`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import PipelineModel

from sdams_spark import api
from tests.helpers import open_store, write_jsonl

RELEASE = Path(__file__).parent / "0.3"
SCORES = json.loads((RELEASE / "scores.json").read_text())
DOMAINS = ("flights", "kitchen")
HIDDEN = "internet / unreliable"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASE / "store", tmp_path / "store")


def released(domain, table):
    return pd.read_csv(RELEASE / f"{domain}-{table}.csv")


def exported(sdams, store, domain, path):
    sdams("export", "themes", "--store", store, "--domain", domain, "--output", path)
    return pd.read_csv(path)


@pytest.mark.parametrize("copies", [1, 1000], ids=["in plain Python", "compiled"])
def test_load(copies):
    models = api.load(RELEASE / "store", settings={"score.use_global_model": True})
    for domain, expected in SCORES["scores"].items():
        found = models.score(domain, SCORES["texts"] * copies)[-len(expected) :]
        np.testing.assert_allclose([(s.score, s.probability) for s in found], expected, atol=1e-9)
        assert [each.label for each in found] == SCORES["labels"][domain]
    for domain, columns in SCORES["lexicon_columns"].items():
        assert models.lexicon(domain).column_names == columns
    assert models.explain("kitchen", "paper thin").terms[0].from_user


def test_the_saved_pipeline(spark):
    rows = [(domain, text) for domain in DOMAINS for text in SCORES["texts"]]
    frame = spark.createDataFrame(rows, "domain string, text string")
    scored = PipelineModel.load(str(RELEASE / "pipeline")).transform(frame).toArrow()
    expected = np.concatenate([SCORES["scores"][domain] for domain in DOMAINS])
    np.testing.assert_allclose(scored["sentiment_score"], expected[:, 0], atol=1e-9)


def test_each_review_has_the_same_themes_and_reading_changes_nothing(sdams, store, tmp_path):
    before = sorted(store.rglob("*"))
    inputs = [f"--input={domain}={RELEASE}/{domain}.csv" for domain in DOMAINS]
    sdams("themes", "--store", store, *inputs, "--output", tmp_path / "rows.csv")
    now = pd.read_csv(tmp_path / "rows.csv").dropna(subset="theme")
    then = pd.concat(released(domain, "themes") for domain in DOMAINS)
    assert set(zip(now.text, now.theme, strict=True)) == set(
        zip(then.text, then.theme, strict=True)
    )
    assert sorted(store.rglob("*")) == before


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_export_has_the_same_themes(sdams, store, tmp_path, domain):
    now, then = exported(sdams, store, domain, tmp_path / "t.csv"), released(domain, "exported")
    pd.testing.assert_frame_equal(now[then.columns], then)


def test_an_append_adds_only_what_is_new_and_keeps_the_users_themes(sdams, store, tmp_path):
    new = {
        "Sadly my luggage was lost.": {"Bags"},
        "Sadly the meal was stale.": {"On board"},
        "Sadly the stewardess was rude.": {"On board"},
    }
    hidden, ruled_out = "Sadly the wifi was slow.", "Sadly the galley was awful."
    texts = [*new, hidden, ruled_out]
    night = write_jsonl(tmp_path / "night.jsonl", [{"text": text} for text in texts])
    inputs = [f"--unlabeled=flights={path}" for path in (RELEASE / "flights.csv", night)]
    before = open_store(store).manifest()
    sdams("run", "--store", store, "--append", "--no-graph", *inputs)
    after = open_store(store).manifest()
    assert after.corpus.refresh.added == len(texts)
    assert after.user_words == before.user_words != []

    listed = exported(sdams, store, "flights", tmp_path / "t.csv").set_index("theme")
    assert listed.shown[["Bags", "On board", HIDDEN]].tolist() == ["yes", "yes", "no"]
    assert "-galley" in listed.words["On board"].split(", ")
    rows = api.load(store).themes(texts, "flights").dropna(subset="theme")
    found = {text: set(rows.theme[rows.text == text]) for text in texts}
    assert {text: found[text] for text in new} == new
    assert found[hidden] <= {"Other"} and "On board" not in found[ruled_out]
