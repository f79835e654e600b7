import shutil

import pyarrow.parquet as pq
import pytest

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.store.attempt import Attempt
from tests.helpers import open_store, sample_rows, write_jsonl

NAME = "zorbanek"
VERDICTS = ("is broken", "was awful", "is useless", "was flimsy", "is terrible")
ROWS = sample_rows("books", 60) + sample_rows("kitchen", 60, labeled=False)
PLANTED = [
    {"domain": "books", "rating": 1, "text": f"Nurse {NAME} was rude and {NAME}. {end}"}
    for end in ("Awful.", "Terrible plot.", "Useless.")
]


def files_holding(word, store):
    def content(file):
        is_table = file.suffix == ".parquet"
        return file.read_bytes() + str(is_table and pq.read_table(file).to_pylist()).encode()

    files = (file for file in store.rglob("*") if file.is_file())
    return [str(f.relative_to(store)) for f in files if word.encode() in content(f).lower()]


def inputs(folder, rows):
    return ["--labeled", write_jsonl(folder / "rows.jsonl", rows), "--domain-column", "domain"]


@pytest.fixture(scope="module")
def planted(sdams, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    store, homeless = folder / "store", {"domain": None, "rating": 1, "text": f"Ask {NAME}."}
    sdams("run", "--store", store, *inputs(folder, [*ROWS, *PLANTED, homeless]))
    found = " ".join(files_holding(NAME, store))
    for place in ("texts/", "annotations/", "/words/", "/top_words/", "/set_aside/", "/models/"):
        assert place in found
    return store


@pytest.mark.parametrize("command", ["refresh", "run"])
def test_no_file_holds_a_word_of_an_erased_review(sdams, planted, tmp_path, command):
    store = shutil.copytree(planted, tmp_path / "store")
    sdams(command, "--store", store, *inputs(tmp_path, ROWS))
    with pytest.raises(InputError), Attempt(open_store(store), "run", None):
        raise InputError(f"A quote is never closed, perhaps at 'Nurse {NAME}'.")
    texts = [row["text"] for row in ROWS]
    before = api.load(store).score("books", texts)

    told = sdams("clean", "--store", store, "--keep", 1).out
    assert "Erased the text of 3 reviews" in told
    assert ("live models lost" in told) == (command == "refresh")
    assert files_holding(NAME, store) == files_holding("nurse", store) == []
    after = api.load(store).score("books", texts)
    assert [each.score for each in after] == pytest.approx([each.score for each in before])
    assert len(open_store(store).events().published) == 1


def test_a_theme_that_outlives_a_training_loses_an_erased_word(sdams, tmp_path):
    """A found theme keeps its name and words from run to run. So does a store its coded rows."""
    rare = "zipperoo"  # So like "zipper" that it is surely among that theme's words.
    said = [f"The {thing} {verdict}." for thing in ("zipper", rare) for verdict in VERDICTS]
    rows = [
        row | {"text": f"{row['text']} {said[at % len(said)]}", "rating": 1} if at < 40 else row
        for at, row in enumerate(sample_rows("kitchen", 200))
    ]
    coded = [{"text": row["text"], "themes": "Zips"} for row in rows[:10]]
    store, flags = tmp_path / "store", ["--no-graph", "--force"]
    sheet = write_jsonl(tmp_path / "coded.jsonl", coded)
    sdams("run", "--store", store, *inputs(tmp_path, rows), *flags, "--coded", sheet)

    def words():
        opened = open_store(store)
        run = opened.manifest(None)
        return opened.model(run, run.models["kitchen"]).open_themes().found_words

    kept = [row for row in rows if rare not in row["text"]]
    sdams("run", "--store", store, *inputs(tmp_path, kept), *flags)
    assert any(rare in word for word in words())
    sdams("clean", "--store", store, "--keep", 1)
    assert files_holding(rare, store) == [] and "zipper" in words()


def test_a_review_that_was_only_parsed_counts_as_erased(sdams, planted, tmp_path):
    store = shutil.copytree(planted, tmp_path / "store")
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "The quillfeather was lovely."}])
    sdams("aspects", "--store", store, "--input", f"books={path}", "--output", tmp_path / "out")
    assert files_holding("quillfeather", store)
    assert "Erased the text of 1 review" in sdams("clean", "--store", store, "--keep", 1).out
    assert not files_holding("quillfeather", store)
