"""Floors on a slice of the real reviews. A model that does not adapt falls through them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sdams_spark.experiments.dataset import as_domain
from sdams_spark.learn.plus.method import SdamsPlus
from sdams_spark.learn.plus.prior import Recipe
from sdams_spark.learn.training import prepare_task, train_lexicons
from sdams_spark.settings.job import Settings

TARGET, SOURCE, TESTS, FLOOR = "baby", "digital_music", 1000, 0.835
RELATION = pa.struct({"term_a": pa.string(), "term_b": pa.string(), "coherent": pa.bool_()})


@pytest.fixture(scope="module")
def reviews(real_data):
    rows = pd.read_parquet(real_data / "tuning.parquet").drop_duplicates("text")
    return dict(list(rows.sample(frac=1, random_state=0).groupby("domain")))


def domain(name, rows, labels):
    table = pa.table({"text": pa.array(list(rows["text"])), "label": rows["label"].to_numpy()})
    table = table.append_column("relations", pa.array([[]] * len(rows), pa.list_(RELATION)))
    return as_domain(name, table[:labels], table[labels:])


@pytest.mark.parametrize("labels", [0, 600])
def test_adaptation_carries_a_target_over_the_floor(reviews, labels):
    test, pool = reviews[TARGET][:TESTS], reviews[TARGET][TESTS:]
    texts = [domain(SOURCE, reviews[SOURCE][:labels], labels)] if labels else []
    task = prepare_task([*texts, domain(TARGET, pool, 0)], [TARGET], Settings())
    documents = task.vocabulary.encode(pa.array(list(test["text"])))

    def accuracy(recipe):
        scores = SdamsPlus(recipe).fit(task).domains[TARGET].model.scores(documents)
        return ((scores > 0) == test["label"]).groupby(test["label"]).mean().mean()

    assert accuracy(Recipe()) > FLOOR > accuracy(Recipe(text=0, source_text=0))


def test_tricky_sentences_of_every_kind_come_out_right(reviews, real_data):
    target = domain(TARGET, reviews[TARGET], 0)
    lexicon = train_lexicons([target], [TARGET], Settings()).models[TARGET].lexicon
    rows = pd.read_csv(real_data / "hard-sentences.tsv", sep="\t", quoting=3)
    said = np.where(lexicon.scores(pa.array(list(rows["text"]))) > 0, "positive", "negative")
    is_right = rows["label"] == said
    assert is_right.mean() >= 0.9 and is_right.groupby(rows["kind"]).mean().min() > 0.6
