"""What release 0.1 stored scores as it did."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from pyspark.ml import PipelineModel

from sdams_spark import api
from tests.helpers import write_jsonl

RELEASE = Path(__file__).parent / "0.1"
SCORES = json.loads((RELEASE / "scores.json").read_text())
ROWS = [
    {"number": number, "domain": domain, "text": text}
    for number, (domain, text) in enumerate(
        (domain, text) for domain in SCORES["scores"] for text in SCORES["texts"]
    )
]
EXPECTED = np.concatenate(list(SCORES["scores"].values()))


def assert_as_released(found, numbers=slice(None)):
    np.testing.assert_allclose(found, EXPECTED[numbers], rtol=0, atol=1e-9)


def scores_in(table):
    table = table.sort_by("number")
    return np.c_[table["sentiment_score"], table["sentiment_probability"]]


def test_the_command_line(sdams, tmp_path):
    inputs = ["--input", write_jsonl(tmp_path / "in.jsonl", ROWS), "--domain-column", "domain"]
    flags = ["--use-global-model", "--output", tmp_path / "out"]
    sdams("score", "--store", RELEASE / "store", *inputs, *flags)
    assert_as_released(scores_in(pq.read_table(tmp_path / "out")))


@pytest.mark.parametrize("copies", [1, 1000], ids=["in plain Python", "compiled"])
def test_load(copies):
    models = api.load(RELEASE / "store", settings={"score.use_global_model": True})
    found = []
    for domain in SCORES["scores"]:
        texts = SCORES["texts"] * (1 if domain == "books" else copies)  # Its model needs tags.
        found += models.score(domain, texts)[-len(SCORES["texts"]) :]
    assert_as_released([(each.score, each.probability) for each in found])
    explained = [models.explain(row["domain"], row["text"]).score for row in ROWS]
    assert_as_released(explained, np.s_[:, 0])
    for domain, columns in SCORES["lexicon_columns"].items():
        assert models.lexicon(domain).column_names == columns


def test_a_text_with_no_known_term_keeps_its_score_but_loses_its_label():
    (unknown,) = api.load(RELEASE / "store").score("kitchen", ["zzz qqq"])
    assert unknown == api.Sentiment(None, 0.0, 0.5)


def test_the_saved_pipeline(spark):
    rows = [row for row in ROWS if row["domain"] != "elsewhere"]
    scored = PipelineModel.load(str(RELEASE / "pipeline")).transform(spark.createDataFrame(rows))
    assert_as_released(scores_in(scored.toArrow()), [row["number"] for row in rows])
