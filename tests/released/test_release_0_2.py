"""A store of format 2, with a user's words, a German domain and kept parses, and its results."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import PipelineModel

from sdams_spark import api
from tests.helpers import open_store

RELEASE = Path(__file__).parent / "0.2"
SCORES = json.loads((RELEASE / "scores.json").read_text())
KITCHEN, HOTELS = (f"{name}={RELEASE}/{name}.csv" for name in ("kitchen", "hotels"))


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASE / "store", tmp_path / "store")


def assert_same_table(path, name):
    pd.testing.assert_frame_equal(pd.read_csv(path), pd.read_csv(RELEASE / name), atol=1e-9)


@pytest.mark.parametrize("copies", [1, 1000], ids=["in plain Python", "compiled"])
def test_load(copies):
    models = api.load(RELEASE / "store", settings={"score.use_global_model": True})
    for domain, expected in SCORES["scores"].items():
        found = models.score(domain, SCORES["texts"] * copies)[-len(expected) :]
        np.testing.assert_allclose([(s.score, s.probability) for s in found], expected, atol=1e-9)
    for domain, columns in SCORES["lexicon_columns"].items():
        assert models.lexicon(domain).column_names == columns
    assert models.explain("kitchen", "paper thin").terms[0].from_user


def test_the_saved_pipeline(spark):
    rows = [(domain, text) for domain in ("hotels", "kitchen") for text in SCORES["texts"]]
    frame = spark.createDataFrame(rows, "domain string, text string")
    scored = PipelineModel.load(str(RELEASE / "pipeline")).transform(frame).toArrow()
    expected = np.concatenate([SCORES["scores"][domain] for domain in ("hotels", "kitchen")])
    np.testing.assert_allclose(scored["sentiment_score"], expected[:, 0], atol=1e-9)


def test_aspects_come_from_the_kept_parses(sdams, store, tmp_path):
    kept = sorted(store.glob("annotations/opinions-*/*.done"))
    sdams("aspects", "--store", store, "--input", KITCHEN, "--output", tmp_path / "aspects.csv")
    assert_same_table(tmp_path / "aspects.csv", "aspects.csv")
    assert kept and sorted(store.glob("annotations/opinions-*/*.done")) == kept


def test_insights(sdams, store, tmp_path):
    before = sorted(store.rglob("*"))
    flags = ["--by", "shop", "--date-column", "date", "--period", "quarter", "--output", tmp_path]
    sdams(
        "insights", "--store", store, "--input", KITCHEN, "--input", HOTELS, *flags, "--no-ratings"
    )
    assert sorted(store.rglob("*")) == before

    now, then = (pd.read_csv(folder / "summary.csv") for folder in (tmp_path, RELEASE))
    assert list(now) == list(then)
    pd.testing.assert_frame_equal(now.loc[:, :"reviews"], then.loc[:, :"reviews"])
    assert now["positive_share"].between(then["low"], then["high"]).all()
    assert (now["positive_share"] - then["positive_share"])[
        then["reviews"] >= 100
    ].abs().max() < 0.05

    now, then = pd.read_csv(tmp_path / "aspects.csv"), pd.read_csv(RELEASE / "topics.csv")
    assert now[then.columns].dtypes.equals(then.dtypes)
    cells = ["domain", "group", "period"]
    assert set(map(str, now[cells].to_numpy())) >= set(map(str, then[cells].to_numpy()))


def test_appending_the_same_reviews_adds_none_and_keeps_the_users_words(sdams, store):
    before = open_store(store).manifest()
    sdams("run", "--store", store, "--append", "--unlabeled", KITCHEN, "--unlabeled", HOTELS)
    after = open_store(store).manifest()
    assert (after.corpus.refresh.added, after.corpus.refresh.parsed) == (0, 0)
    assert after.user_words == before.user_words != []
