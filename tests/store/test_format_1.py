"""A store that release 0.1 wrote opens whole, grows and goes back."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

from sdams_spark import api
from sdams_spark.corpus.annotators import Relations
from sdams_spark.corpus.reviews import StoredReviews
from sdams_spark.corpus.samples import collect_samples
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.settings.sections import Limits
from tests.corpus.stored import assert_equals_a_plain_python_count, stored_counts
from tests.helpers import ROOT, open_store, sample_rows, write_jsonl

RELEASED = ROOT / "tests/released/0.1/store"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "store")


@pytest.fixture(scope="module")
def rows():
    """The released store's reviews, straight from its files."""
    (parsed,), (members,) = RELEASED.glob("parsed/*/*.parquet"), RELEASED.glob("corpora/*/members")
    texts = {row["key"]: row["text"] for row in pq.read_table(parsed).to_pylist()}
    return [
        {"domain": row["domain"], "text": texts[row["key"]], "rating": rating}
        for row in pq.read_table(members).to_pylist()
        for rating in [5] * row["positive"] + [1] * row["negative"] or [None]
    ]


def test_a_store_of_format_1_can_be_trained_on(sdams, spark, store, rows):
    opened = open_store(store)
    before = opened.manifest()
    samples, _ = collect_samples(
        StoredReviews(Warehouse(spark, opened), before.corpus), Limits(), ["kitchen"], 0
    )
    (books,) = (each for each in samples if each.name == "books")
    assert dict(zip(books.labeled.to_pylist(), books.labels, strict=True)) == {
        row["text"]: 1 if row["rating"] == 5 else -1
        for row in rows
        if row["domain"] == "books" and row["rating"]
    }

    sdams("train", "--store", store, "--method", "source-only", "--target", "kitchen", "--force")
    after = opened.manifest()
    assert after.models["kitchen"].trained_in == after.id
    assert after.models["films"] == before.models["films"]
    scores = api.load(store).score("kitchen", ["Superb and perfect.", "Awful and useless."])
    assert [each.label for each in scores] == ["positive", "negative"]
    assert_equals_a_plain_python_count(store, rows)


def test_it_takes_appends_without_a_new_parse_and_rolls_back(
    sdams, store, rows, tmp_path, monkeypatch
):
    opened, counts = open_store(store), stored_counts(store)
    before = opened.manifest()
    # Whichever spaCy is installed here counts as the one that made the store.
    monkeypatch.setattr(
        Relations, "version", before.corpus.domains["books"].annotations["relations"]
    )
    new = [*sample_rows("books", 5, seed=7), rows[0] | {"domain": "toys"}]
    inputs = ["--labeled", write_jsonl(tmp_path / "new.jsonl", new), "--domain-column", "domain"]
    assert "went from format 1" in sdams("refresh", "--store", store, "--append", *inputs).err
    assert opened.manifest().corpus.refresh.parsed == 5
    assert opened.manifest().models == before.models
    assert_equals_a_plain_python_count(store, rows + new)
    assert json.loads((store / "store.json").read_text()) == {"format": 4}  # 0.2 refuses this.

    sdams("rollback", "--store", store)
    assert opened.manifest() == before and stored_counts(store) == counts
    sdams("clean", "--store", store, "--keep", 2)
    sdams("refresh", "--store", store, "--append", *inputs)
    assert opened.manifest().corpus.refresh.parsed == 0
    assert_equals_a_plain_python_count(store, rows + new)


def test_reading_it_changes_nothing(sdams, store):
    def files():
        return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}

    before = files()
    assert sdams("status", "--store", store, "--json").json["domains"]["films"]["reviews"] == 70
    sdams("explain", "--store", store, "--domain", "kitchen", "Sharp")
    assert files() == before
