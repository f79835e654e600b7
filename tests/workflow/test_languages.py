"""One domain in several languages, through every command."""

import json
import shutil
from collections import Counter

import pandas as pd
import pytest
from pyspark.ml import PipelineModel

from sdams_spark import api
from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.ml import SdamsModel
from tests.helpers import ROOT, open_store, sample_rows, write_jsonl


def german(count, start=0):
    sides = [("wunderbar", "kurzweilig", 5), ("schlecht", "zäh", 1)]
    return [
        {
            "text": f"Das Buch ist {seed} und ich lese es seit {n} Tagen. Es ist {own}.",
            "rating": stars,
        }
        for n in range(start, start + count // 2)
        for seed, own, stars in sides
    ]


SWEDISH = [{"text": f"Boken var mycket bra och jag läste den på {n} dagar."} for n in range(4)]
SHORT = [{"text": text} for text in ("ok", "Super!")]
ENGLISH = sample_rows("books", 100)
PROBES = [
    "A wonderful book, and I loved every page of it.",
    "Ich finde das ganze Buch einfach nur zäh.",
    SWEDISH[0]["text"],
    "Great!",
    "Es ist wirklich ein Buch, das kurzweilig ist.",
]
LABELS = ["positive", "negative", None, "positive", "positive"]


@pytest.fixture(scope="module")
def mixed(sdams, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    path = write_jsonl(folder / "shop.jsonl", [*ENGLISH, *german(80), *SWEDISH, *SHORT])
    (words := folder / "words.csv").write_text("term,polarity,language\nlese,negative,en\n")
    flags = [f"--unlabeled=shop={path}", "--words", words]
    (folder / "out").write_text(sdams("run", "--store", folder / "store", *flags).out)
    return folder / "store"


def test_each_language_with_enough_reviews_gets_a_model(sdams, mixed):
    mix = "102 in English, 80 in German, 4 in a language with no model (sv)"
    assert (
        mix in (mixed.parent / "out").read_text() and mix in sdams("status", "--store", mixed).out
    )
    shop = sdams("status", "--store", mixed, "--json").json["domains"]["shop"]
    assert {code: bool(m["user_terms"]) for code, m in shop["models"].items()} == {
        "en": True,
        "de": False,
    }
    store = open_store(mixed)
    assert (corpus := store.manifest().corpus).refresh.parsed == 102
    assert not {"buch", "boken"} & set(aggregates(store, corpus)[0].words["term"].to_pylist())


def test_python_sends_each_text_to_its_own_model(mixed):
    models = api.load(mixed)
    assert models.domains == ["shop"]
    assert [each.label for each in models.score("shop", PROBES)] == LABELS
    assert models.score("shop", []) == []
    for text, sentiment in zip(PROBES, models.score("shop", PROBES), strict=True):
        assert models.explain("shop", text).score == pytest.approx(sentiment.score)
    assert set(models.lexicon("shop")["language"].to_pylist()) == {"en", "de"}
    assert "zäh" in models.lexicon("shop", "de")["term"].to_pylist()
    assert models.score("shop", ["schlecht"])[0].label is None
    assert (
        api.load(mixed, settings={"read.language": "de"}).score("shop", ["schlecht"])[0].label
        == "negative"
    )


def test_score_counts_what_it_cannot_read(sdams, mixed, tmp_path):
    path = write_jsonl(tmp_path / "new.jsonl", [{"text": text} for text in PROBES])
    flags = ["--store", mixed, f"--input=shop={path}", "--output", tmp_path / "scored.csv"]
    assert (
        "no model for 'shop' in fr, only in en, de"
        in sdams("score", *flags, "--language=fr", code=2).err
    )
    assert "1 in a language with no model" in sdams("score", *flags, "--top-terms=1").out
    scored = pd.read_csv(tmp_path / "scored.csv").fillna("")
    assert scored["sentiment_label"].tolist() == [label or "" for label in LABELS]


def test_a_saved_pipeline_keeps_every_language(spark, mixed, tmp_path):
    PipelineModel([SdamsModel(api.load(mixed), domain="shop")]).save(str(tmp_path / "saved"))
    frame = spark.createDataFrame([(text,) for text in PROBES], "text string")
    scored = PipelineModel.load(str(tmp_path / "saved")).transform(frame)
    assert scored.toArrow()["sentiment_label"].to_pylist() == LABELS


def test_suggestions_are_shared_among_the_languages(sdams, mixed, tmp_path):
    sdams("suggest", "--store", mixed, "--domain=shop", "--count=9", "--output", tmp_path / "s.csv")
    starts = Counter(
        text.startswith("Das Buch") for text in pd.read_csv(tmp_path / "s.csv")["text"]
    )
    assert starts == {True: 4, False: 5}


def test_a_method_that_needs_labels_leaves_a_lesser_language_to_the_default(sdams, mixed, tmp_path):
    store = shutil.copytree(mixed, tmp_path / "store")
    labeled = f"--labeled=shop={write_jsonl(tmp_path / 'en.jsonl', ENGLISH)}"
    sdams("run", "--store", store, "--append", labeled, "--method=source-only", "--force")
    methods = {name: each.method for name, each in open_store(store).manifest().models.items()}
    assert methods == {"shop": "source-only", "shop (German)": "sdams-plus"}


def test_a_domain_that_cannot_be_read_stops_no_other(sdams, tmp_path):
    store, swedish = tmp_path / "store", write_jsonl(tmp_path / "sv.jsonl", SWEDISH)
    flags = [
        f"--unlabeled=butik={swedish}",
        f"--unlabeled=buch={write_jsonl(tmp_path / 'de.jsonl', german(8))}",
    ]
    assert (
        "'butik' are in no language that sdams reads" in sdams("run", "--store", store, *flags).out
    )
    assert api.load(store).score("butik", [SWEDISH[0]["text"]])[0].label is None
    assert "no model (sv)" in sdams("train", "--store", store, "--target=butik", code=2).err


@pytest.mark.parametrize("release", ["store/format-1", "released/0.2/store"])
def test_an_earlier_store_takes_a_second_language(sdams, tmp_path, release):
    store = shutil.copytree(ROOT / "tests" / release, tmp_path / "store")
    before = open_store(store).manifest().corpus.domains["kitchen"]
    rows = f"--unlabeled=kitchen={write_jsonl(tmp_path / 'de.jsonl', german(40))}"
    sdams("run", "--store", store, "--append", rows, "--target=kitchen", "--force")
    after = open_store(store).manifest()
    sizes = {code: each.reviews for code, each in after.corpus.domains["kitchen"].languages.items()}
    assert sizes == {"en": before.reviews, "de": 40} and "kitchen (German)" in after.models
    assert json.loads((store / "store.json").read_text()) == {"format": 4}
