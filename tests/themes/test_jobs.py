"""Themes through `run`, `export`, `themes`, `rollback` and `clean`, on Spark."""

import csv
import shutil

import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.corpus.keyword_pairs import count_keyword_pairs
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.themes.keywords import Usage, count_pairs
from sdams_spark.learn.themes.sample import PairCounter
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.text.clauses import split_clauses
from sdams_spark.themes.table import themes_by_review
from tests.helpers import ROOT, open_store, write_jsonl
from tests.themes.planted import LATER, SUBJECTS, as_arrow, reviews, texts_of

TEXTS = list(dict.fromkeys(texts_of(reviews(300))))
THINGS = ("luggage", "meal", "crew", "wifi", "refund")


def flags(path, texts):
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    return ["--no-graph", "--unlabeled", f"flights={write_jsonl(path, rows)}"]


def names(store):
    texts = as_arrow([f"The {thing} was terrible." for thing in THINGS])
    rows = themes_by_review(read_reviews(api.load(store)._models, "flights", texts)).to_pylist()
    return {THINGS[row["row"]]: row["theme"] for row in rows}


@pytest.fixture(scope="module")
def first(sdams, tmp_path_factory):
    folder = tmp_path_factory.mktemp("themes")
    sdams("run", "--store", folder / "store", *flags(folder / "all.jsonl", TEXTS))
    return folder / "store"


def test_edits_survive_an_append_a_full_run_and_a_rollback(sdams, first, tmp_path):
    store, file, found = (
        shutil.copytree(first, tmp_path / "store"),
        tmp_path / "t.csv",
        names(first),
    )
    sdams("export", "themes", "--store", store, "--domain", "flights", "--output", file)
    table = pd.read_csv(file).set_index("theme", drop=False)
    assert list(table) == ["theme", "words", "domain", "language", "shown", "reviews", "example"]
    assert table.loc[found["wifi"], "reviews"] == sum(
        any(word in text for word in SUBJECTS["wifi"][0].split()) for text in TEXTS
    )
    table.loc[found["luggage"], "theme"] = "Bags"
    table.loc[[found["meal"], found["crew"]], "theme"] = "On board"
    table.loc[found["wifi"], "shown"] = "no"
    table.to_csv(file, index=False)
    with file.open("a", newline="") as more:
        csv.writer(more).writerow(["Money back", "refund"])
    edited = {"luggage": "Bags", "meal": "On board", "crew": "On board", "refund": "Money back"}

    sdams("train", "--store", store, "--themes", file)
    assert names(store) == edited
    night = texts_of(reviews(80, seed=3, subjects=SUBJECTS | LATER))
    sdams("run", "--store", store, "--append", *flags(tmp_path / "night.jsonl", night))
    assert names(store) == edited
    sdams("run", "--store", store, *flags(tmp_path / "all.jsonl", TEXTS + night))
    assert names(store) == edited
    sdams("rollback", "--store", store)
    assert names(store) == edited
    sdams("rollback", "--store", store, "--to", open_store(first).manifest().id)
    assert names(store) == found


def test_the_command_and_python_give_the_drivers_rows(sdams, first, tmp_path):
    texts = [*TEXTS[:5], None, "Never again.", "=1+1, the <b>wifi</b> was slow"]
    given = ["--store", first, "--input", flags(tmp_path / "in.jsonl", texts)[-1]]
    sdams("themes", *given, "--output", tmp_path / "out.csv")
    models, written = api.load(first), pd.read_csv(tmp_path / "out.csv")
    expected = themes_by_review(
        read_reviews(models._models, "flights", as_arrow(texts))
    ).to_pandas()
    assert list(written) == ["id", "text", "theme", "theme_label", "theme_score", "theme_quote"]
    assert written["id"].tolist() == expected["row"].tolist() and written["id"].iloc[-1] == 7
    assert written["theme"].tolist() == expected["theme"].tolist()
    assert written["theme_score"].tolist() == pytest.approx(expected["theme_score"].tolist())

    frame = models.themes(pd.DataFrame({"text": texts}, index=list("abcdefgh")))
    assert list(frame.index) == ["abcdefgh"[row] for row in expected["row"]]
    assert sorted(frame["theme_quote"]) == sorted(expected["theme_quote"])


def test_a_store_of_an_earlier_release_gets_themes_from_the_input(sdams, tmp_path):
    release = ROOT / "tests/released/0.2"
    given = ["--store", release / "store", "--input", f"kitchen={release}/kitchen.csv"]
    sdams("themes", *given, "--output", tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) > 100
    exported = sdams("export", "themes", *given[:2], "--domain=kitchen", "--output=t.csv", code=2)
    assert "has no themes" in exported.err


def test_spark_counts_the_pairs_that_one_process_does(spark, first):
    store = open_store(first)
    corpus, clauses = store.manifest().corpus, split_clauses(as_arrow(TEXTS), "en")
    keywords = Usage(clauses.texts, 3, "en").keywords(2, ())
    on_spark = count_keyword_pairs(
        Warehouse(spark, store), corpus, "flights", PairCounter(keywords, as_arrow([]))
    )
    assert (on_spark == count_pairs(keywords.held_by(clauses.texts), clauses.rows)).all()
