"""From one file of text: no labels, the user's words, suggested labels, and other languages."""

import csv
import io
import shutil

import pytest

from sdams_spark import api
from sdams_spark.cli import sample
from tests.helpers import open_store, write_jsonl
from tests.reviews.reading import saved

AWKWARD = ['=Sharp, "so" sharp', "- a blunt lid\nand a café"]
REVIEWS = dict(sample.reviews("kitchen", 400, 0)) | dict.fromkeys(AWKWARD, 3)


@pytest.fixture(scope="module")
def first_run(sdams, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    path = write_jsonl(folder / "kitchen.jsonl", [{"text": text} for text in REVIEWS])
    printed = sdams("run", "--store", folder / "store", "--no-graph", f"--unlabeled=kitchen={path}")
    return folder / "store", printed.out


@pytest.fixture
def store(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "store")


def labels(store, *texts, domain="kitchen"):
    return [each.label for each in api.load(store).score(domain, texts)]


def test_a_model_with_no_labels_learns_the_domains_own_words(first_run):
    store, printed = first_run
    assert "It had no labels" in printed
    assert labels(store, "sharp", "blunt", "qqq") == ["positive", "negative", None]


def test_a_domains_own_labels_leave_plain_words_their_side(trained):
    for domain in set(sample.DOMAINS) - set(sample.UNLABELED):
        assert set(labels(trained, "great", "lovely", "good", domain=domain)) == {"positive"}
        assert set(labels(trained, "poor", "awful", "bad", domain=domain)) == {"negative"}


def test_the_users_words_bind_and_outlast_the_run(sdams, store, tmp_path):
    words = saved(
        tmp_path, "w.csv", "Term;Polarity\nSharp;NEGATIVE\nkettle;neutral\nzesty;positive"
    )
    sdams("train", "--store", store, "--words", words)
    words.unlink()
    sdams("train", "--store", store)
    models = api.load(store)
    sharp, zesty, not_zesty = models.score("kitchen", ["sharp", "zesty", "not zesty"])
    assert sharp.probability < 0.1 and zesty.probability > 0.9 > 0.5 > not_zesty.probability
    assert not [term for term in models.lexicon("kitchen").to_pydict()["term"] if "kettle" in term]
    assert "zesty (yours)" in sdams("explain", "--store", store, "--domain=kitchen", "zesty").out

    for rows, cause in {
        "far too many words in a row,positive": "'far too many words in a row'",
        "hot,good": "Write positive",
        "hot,positive\nHOT,negative": "line 2 calls it positive",
    }.items():
        bad = saved(tmp_path, "bad.csv", f"term,polarity\n{rows}\n")
        assert cause in sdams("train", "--store", store, "--words", bad, code=2).err


def test_suggested_reviews_come_back_as_labels_of_the_stored_ones(sdams, store, tmp_path):
    def suggested(count):
        flags = ["--domain=kitchen", "--count", count, "--output", tmp_path / "rows.csv"]
        sdams("suggest", "--store", store, *flags)
        return list(csv.DictReader(io.StringIO((tmp_path / "rows.csv").read_text("utf-8-sig"))))

    stored = open_store(store).manifest().corpus.domains["kitchen"].reviews
    rows = suggested(1000)
    assert len(rows) == stored and {row["label"] for row in rows} == {""}
    assert "'" + AWKWARD[0] in [row["text"] for row in rows]
    given = {row["text"] for at, row in enumerate(rows) if at < 40 or row["text"][0] == "'"}
    names = {1: "negative", 2: "negative", 3: "neutral", 4: "positive", 5: "positive"}
    with (tmp_path / "filled.csv").open("w", newline="", encoding="utf-8-sig") as file:
        filled = [(text, names[REVIEWS.get(text, 3)]) for text in sorted(given)]
        csv.writer(file).writerows([("text", "label"), *filled])

    sdams("run", "--store", store, "--append", "--no-graph", f"--labeled=kitchen={file.name}")
    manifest = open_store(store).manifest()
    domain = manifest.corpus.domains["kitchen"]
    assert (domain.reviews, domain.labeled, domain.neutral) == (stored, len(given) - 2, 2)
    assert manifest.models["kitchen"].labels_used > 0
    assert {row["text"] for row in suggested(1000)} == {row["text"] for row in rows} - given


def test_reviews_beyond_the_sample_count_too(sdams, store):
    def error(*flags):
        sdams("train", "--store", store, "--force", "--set=limits.max_unlabeled=60", *flags)
        return abs(api.load(store).explain("kitchen", "blunt").terms[0].from_target - whole)

    whole = api.load(store).explain("kitchen", "blunt").terms[0].from_target
    assert error() < error("--set=limits.whole_corpus=false") / 2
