"""Themes through `run`, `export`, `themes`, `insights`, `rollback` and `clean`, on Spark."""

import csv
import shutil

import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.corpus import reviews as corpus_reviews
from sdams_spark.ml import SdamsModel
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.reviews.readings import open_frames
from sdams_spark.reviews.survey import survey
from sdams_spark.scoring.themes import themes_by_review
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.settings.job import Settings
from sdams_spark.workflow.coded_samples import coded_samples
from sdams_spark.workflow.unstored import models_for_inputs
from tests.helpers import ROOT, open_store, write_jsonl
from tests.themes.planted import LATER, SUBJECTS, as_arrow, counts, reviews, texts_of

ROWS = reviews(300)
TEXTS = texts_of(ROWS)
THINGS = ("luggage", "meal", "crew", "wifi", "refund")


def write(path, texts):
    return f"flights={write_jsonl(path, [{'id': n, 'text': text} for n, text in enumerate(texts)])}"


def run(sdams, store, texts, *more):
    given = write(store.with_name("in.jsonl"), texts)
    return sdams("run", "--store", store, "--no-graph", "--unlabeled", given, *more)


def names(store):
    models = api.load(store)._models
    return {thing: set(counts(models, [f"The {thing} was terrible."])) for thing in THINGS}


def surveyed(spark, texts):
    frame = spark.createDataFrame([(text,) for text in texts], "text string")
    return survey(open_frames({"flights": frame}, ReadOptions(), False), None, None, 10, 10)


@pytest.fixture(scope="module")
def first(sdams, tmp_path_factory):
    store = tmp_path_factory.mktemp("themes") / "store"
    (own := store.with_name("own.csv")).write_text("theme,words\nBags,luggage\n")
    run(sdams, store, TEXTS, "--themes", own)
    return store


def test_every_route_gives_the_same_counts_and_a_new_name_changes_nothing_else(
    sdams, first, tmp_path
):
    given = ["--input", write(tmp_path / "in.jsonl", TEXTS)]

    def page(name, *flags):
        sdams("insights", *given, "--output", tmp_path / name, *flags)
        table = pd.read_csv(tmp_path / name / "themes.csv").query("reviews > 0")
        table = table[table["theme"].isin([*exported["theme"], "Renamed", "Cases"])]
        return {row.theme: (row.reviews, row.criticised) for row in table.itertuples()}

    file = tmp_path / "t.csv"
    sdams("export", "themes", "--store", first, "--domain", "flights", "--output", file)
    exported = pd.read_csv(file)
    sdams("themes", "--store", first, *given, "--output", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    by_rows = {
        theme: (own["id"].nunique(), own["id"][own["theme_label"] == "negative"].nunique())
        for theme, own in rows.groupby("theme")
    }
    assert len(by_rows) > 4 and rows["id"].nunique() == len(TEXTS)
    assert page("stored", "--store", first) == by_rows
    assert page("alone", "--themes", first.with_name("own.csv")) == by_rows
    assert page("back", "--themes", file) == by_rows

    new = {"Bags": "Cases", next(name for name in by_rows if name != "Bags"): "Renamed"}
    exported.assign(theme=exported["theme"].replace(new)).to_csv(file, index=False)
    renamed = page("renamed", "--store", first, "--themes", file)
    assert renamed == {new.get(name, name): sizes for name, sizes in by_rows.items()}


def test_an_input_larger_than_its_sample_gives_the_stores_models(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_reviews, "_COLLECTED_BYTES", 0)
    keys = {"limits": {"max_unlabeled": 150}, "graph": False}
    stored = api.fit(unlabeled={"flights": TEXTS}, settings=keys)._models.stored("flights")
    alone = models_for_inputs(surveyed(spark, TEXTS[::-1]), None, None, Settings(**keys))
    assert alone.stored("flights").content == stored.content
    assert alone.stored("flights").themes == stored.themes


@pytest.mark.parametrize("release", ["0.2", "0.3"])
def test_with_a_store_other_reviews_change_no_reviews_row(release, spark):
    folder = ROOT / "tests/released" / release
    models, texts = api.load(folder / "store"), pd.read_csv(folder / "kitchen.csv")["text"].tolist()
    few, more = models.themes(texts[:20], "kitchen"), models.themes(texts[:20] + TEXTS, "kitchen")
    assert few["theme"].notna().any()
    pd.testing.assert_frame_equal(few, more[more.index < 20])


def test_edits_survive_an_append_a_full_run_and_a_rollback(sdams, first, tmp_path):
    store, file, found = (
        shutil.copytree(first, tmp_path / "store"),
        tmp_path / "t.csv",
        names(first),
    )
    sdams("export", "themes", "--store", store, "--domain", "flights", "--output", file)
    table = pd.read_csv(file).set_index("theme", drop=False)
    table.loc[list(found["meal"] | found["crew"]), "theme"] = "On board"
    table.loc[list(found["wifi"]), "shown"] = "no"
    table.to_csv(file, index=False)
    with file.open("a", newline="") as more:
        csv.writer(more).writerow(["Money back", "refund"])
    edited = found | {"meal": {"On board"}, "wifi": set(), "refund": {"Money back"}}
    edited["crew"] = {"On board"} if found["crew"] else set()

    sdams("train", "--store", store, "--themes", file)
    assert names(store) == edited
    night = texts_of(reviews(80, seed=3, subjects=SUBJECTS | LATER))
    run(sdams, store, night, "--append")
    assert names(store) == edited
    run(sdams, store, TEXTS + night)
    assert names(store) == edited
    sdams("rollback", "--store", store, "--to", open_store(first).manifest().id)
    assert names(store) == found


def test_coded_rows_are_kept_measure_only_their_input_and_are_erased(sdams, spark, first, tmp_path):
    store, secret = shutil.copytree(first, tmp_path / "store"), "The xylophone meal was stale."
    rows = [(text, ";".join(sides), "random") for text, sides, _ in ROWS[:60]]
    rows += [(secret, "food", ""), ("A stranger's sandwich.", "food", ""), ("Not coded.", "", "")]
    sheet = tmp_path / "coded.csv"
    pd.DataFrame(rows, columns=["text", "Themes", "drawn"]).to_csv(sheet, index=False)
    told = run(sdams, store, [secret], "--append", "--coded", sheet, "--only-given-themes")
    assert "Line 63 of" in told.err and "not among the reviews" in told.err

    def why(texts):
        return coded_samples(surveyed(spark, texts), api.load(store)._models)[
            "flights"
        ].why_no_estimate

    assert why(TEXTS) is None
    assert "not in this input" in why(TEXTS[30:])
    assert "drawn from" in why(TEXTS + texts_of(reviews(100, seed=5)))

    sdams(
        "refresh", "--store", store, "--no-graph", "--unlabeled", write(tmp_path / "a.jsonl", TEXTS)
    )
    sdams("clean", "--store", store, "--keep", 1)
    opened = open_store(store)
    assert len(opened.coded_rows(opened.manifest())) == 61
    assert not any(b"xylophone" in path.read_bytes() for path in store.rglob("*.json"))
    assert set(counts(api.load(store)._models, TEXTS)) <= {"Bags", "food", "crew", "wifi", "Other"}


def test_the_command_python_and_a_saved_pipeline_give_the_drivers_rows(sdams, first, tmp_path):
    texts = [*TEXTS[:5], None, "Never again.", "=1+1, the <b>wifi</b> was slow"]
    given = ["--store", first, "--input", write(tmp_path / "in.jsonl", texts)]
    sdams("themes", *given, "--output", tmp_path / "out.csv")
    models, written = api.load(first), pd.read_csv(tmp_path / "out.csv")
    expected = themes_by_review(
        read_reviews(models._models, "flights", as_arrow(texts))
    ).to_pandas()
    assert list(written) == ["id", "text", "theme", "theme_label", "theme_score", "theme_quote"]
    assert written["id"].tolist() == expected["row"].tolist() and set(written["id"]) == {
        0,
        1,
        2,
        3,
        4,
        6,
        7,
    }
    assert written["theme"].fillna("").tolist() == expected["theme"].fillna("").tolist()
    assert written["theme_score"].tolist() == pytest.approx(
        expected["theme_score"].tolist(), nan_ok=True
    )

    SdamsModel(models).save(str(tmp_path / "saved"))
    loaded = SdamsModel.load(str(tmp_path / "saved")).models
    frame = loaded.themes(pd.DataFrame({"text": texts}, index=list("abcdefgh")))
    assert list(frame.index) == ["abcdefgh"[row] for row in expected["row"]]
    assert sorted(frame["theme"].dropna()) == sorted(expected["theme"].dropna())
