import random
import shutil
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from sdams_spark.corpus import annotations, annotators
from sdams_spark.corpus.counts.tops import aggregates
from sdams_spark.corpus.pools import stored_reviews
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.settings.job import Settings
from sdams_spark.store.pools import Pool
from tests.corpus.stored import assert_equals_a_plain_python_count, stored_counts
from tests.helpers import open_store, sample_rows, write_jsonl

ROWS = sample_rows("books", 40) + sample_rows("kitchen", 40)


@pytest.fixture
def refresh(sdams, tmp_path):
    def run(rows, *flags, code=0):
        path, store = write_jsonl(tmp_path / "rows.jsonl", rows), tmp_path / "store"
        result = sdams(
            "refresh",
            "--store",
            store,
            "--labeled",
            path,
            "--domain-column",
            "domain",
            *flags,
            code=code,
        )
        return open_store(store).manifest().corpus if code == 0 else result.err

    return run


@pytest.mark.parametrize(("partitions", "chunk"), [(1, 1000), (3, 400)])
def test_counts_and_rows_add_up_for_any_partitioning(spark, refresh, tmp_path, partitions, chunk):
    rows = [*ROWS, *sample_rows("films", 540), ROWS[0], ROWS[1] | {"rating": 6 - ROWS[1]["rating"]}]
    spark.conf.set("spark.sql.shuffle.partitions", partitions)
    try:
        counts = refresh(
            [*rows, ROWS[0] | {"text": " "}], f"--set=limits.chunk_reviews={chunk}"
        ).refresh
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", 1)
    assert_equals_a_plain_python_count(tmp_path / "store", rows)
    assert (counts.read, counts.kept, counts.conflicting_labels) == (623, 620, 1)
    assert counts.set_aside == {"duplicate": 2, "no text": 1}
    store = open_store(tmp_path / "store")
    aside = pa.concat_tables(store.read_table(store.manifest().corpus, "set_aside")).to_pylist()
    assert len(aside) == 3 and all(row["file"].endswith("rows.jsonl") for row in aside)


@pytest.mark.parametrize("steps", [4, pytest.param(12, marks=pytest.mark.slow)])
def test_random_changes_always_equal_a_fresh_count(refresh, tmp_path, steps):
    rng, corpus, seen = random.Random(steps), [], set()
    for step in range(steps):
        given = [
            row
            | {
                "rating": rng.choice([1, 3, 5]),
                "domain": rng.choice([row["domain"]] * 5 + ["other"]),
            }
            for row in rng.sample(ROWS, 30)
        ]
        is_append = step % 2 == 1
        corpus = corpus + given if is_append else given
        counts = refresh(given, "--append" if is_append else "--force").refresh
        assert counts.parsed == len({row["text"] for row in given} - seen)
        seen |= {row["text"] for row in given}
        assert_equals_a_plain_python_count(tmp_path / "store", corpus)


def test_only_other_rules_that_are_asked_for_parse_a_review_again(refresh, tmp_path):
    refresh(ROWS, "--set", "parse.rules=paper")
    again = refresh(ROWS[:10], "--append")
    assert (again.refresh.parsed, again.refresh.added, again.domains["books"].drift.terms) == (
        0,
        0,
        0,
    )
    assert refresh(ROWS[:10], "--append", "--set", "parse.rules=precise").refresh.parsed == len(
        ROWS
    )
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS)


def test_an_interrupted_parse_resumes(refresh, tmp_path, monkeypatch):
    mark, marked = annotations.mark, []

    def mark_once(store, segment):
        if marked:
            raise OSError("No space left on device")
        marked.append(mark(store, segment))

    with monkeypatch.context() as patch:
        patch.setattr(annotations, "mark", mark_once)
        refresh(ROWS, "--set=limits.chunk_reviews=40", code=1)
    assert 20 < refresh(ROWS).refresh.parsed < 60
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS)


def test_appends_write_only_what_changed_and_their_layers_stay_few(refresh, tmp_path, monkeypatch):
    monkeypatch.setattr("sdams_spark.store.pools._PARTS_TO_MERGE", 3)
    monkeypatch.setattr("sdams_spark.corpus.counts.tops._SMALL_BYTES", 0)
    store, small_tops = tmp_path / "store", ["--set=limits.max_words=9", "--set=limits.max_edges=4"]
    rows, files = sample_rows("books", 320), []
    first = refresh(rows[:300], *small_tops)
    for start in range(300, 320, 5):
        corpus = refresh(rows[start : start + 5], "--append", *small_tops)
        files.append(sum(path.is_file() for path in store.rglob("*")))
    assert_equals_a_plain_python_count(store, rows, max_words=9, max_edges=4)
    assert corpus.layers["members"].keys() == {first.id, corpus.id}
    assert len(Pool(open_store(store)).segments()) <= 3
    assert files[-1] - files[0] <= 3 * 14


def test_an_append_adds_its_words_to_the_commonest_without_reading_the_rest(
    refresh, tmp_path, monkeypatch
):
    def box(text):
        return {"domain": "post", "text": text, "rating": 5}

    flags = ["--no-graph", "--language=en", "--set=limits.max_words=2"]
    first = refresh([box(f"box box lid {number}x") for number in range(300)], *flags)
    monkeypatch.setattr(
        "sdams_spark.corpus.counts.tops._SMALL_BYTES", first.layers["words"][first.id]
    )
    corpus = refresh([box("box " + "tape " * 400)], "--append", *flags)
    (post,) = aggregates(store := open_store(tmp_path / "store"), corpus)
    assert post.words.to_pydict() == {"term": ["box", "tape"], "count": [601, 400]}
    (own,) = store.read_folders([f"corpora/{corpus.id}/words"])
    assert sorted(own["count"].to_pylist()) == [1, 400]


def test_without_a_graph_nothing_is_parsed_until_a_refresh_asks_for_one(
    refresh, tmp_path, monkeypatch
):
    refresh(ROWS[:30])
    with monkeypatch.context() as patch:
        patch.setattr(annotators, "locate_model", None)
        patch.setattr(annotators, "version", None)
        patch.setitem(sys.modules, "spacy", None)
        corpus = refresh(ROWS[30:70], "--append", "--no-graph")
    assert corpus.refresh.parsed == 0 and "--no-graph" in corpus.notes[0]
    assert not corpus.domains["books"].has_graph and corpus.domains["books"].drift.graph is None
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS[:70], with_graph=())
    assert refresh(ROWS[70:], "--append").refresh.parsed == 50
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS)


def test_a_missing_model_means_no_graph_unless_the_user_chose_it(refresh, monkeypatch):
    assert "'en_core_web_xl' is not installed" in refresh(
        ROWS, "--set=parse.model=en_core_web_xl", code=2
    )
    monkeypatch.setattr("sdams_spark.parse.model_files.find_spec", lambda name: None)
    corpus = refresh(ROWS)
    assert corpus.refresh.parsed == 0 and "spacy download" in corpus.notes[0]


def test_only_a_full_refresh_changes_the_main_language(refresh, tmp_path):
    def languages(corpus):
        books = corpus.domains["books"]
        return books.language, {code: each.reviews for code, each in books.languages.items()}

    german = [
        {"domain": "books", "text": f"Das Buch {n} war gut und spannend.", "rating": 5}
        for n in range(3)
    ] + [{"domain": "books", "text": "Super!", "rating": 5}]
    corpus = refresh(german)
    assert languages(corpus) == ("de", {"de": 4}) and "Only English is parsed" in corpus.notes[0]
    corpus = refresh(ROWS[:9], "--append")
    assert languages(corpus) == ("de", {"de": 4, "en": 9}) and corpus.refresh.parsed == 9
    assert languages(refresh([*german, *ROWS[:9]])) == ("en", {"de": 3, "en": 10})
    assert languages(refresh([*german, *ROWS[:9]], "--language=en")) == ("en", {"en": 13})
    assert_equals_a_plain_python_count(tmp_path / "store", [*german, *ROWS[:9]])


def test_reviews_with_no_relation_make_a_corpus_and_lost_text_is_noticed(refresh, tmp_path):
    boxes = [{"domain": "post", "text": f"It arrived in box {n}.", "rating": 5} for n in range(3)]
    assert refresh(boxes).domains["post"].edges == 0
    shutil.rmtree(tmp_path / "store/texts")
    assert "has lost the text" in refresh(boxes[:2], "--force", code=2)


class Shouts:
    name, kind, languages, in_refresh = "shouts", "int", ("en",), True

    def __init__(self, settings):
        self.version = str(settings.seed)

    def __call__(self, texts):
        return pc.count_substring(texts, "!")


def test_an_annotator_needs_only_a_line_in_the_registry(
    sdams, spark, refresh, tmp_path, monkeypatch
):
    def found(annotator, texts):
        annotated = annotations.annotate(warehouse, annotator, texts, texts.count())
        return annotated.new, {row.text: row.shouts for row in annotated.attach(texts).collect()}

    monkeypatch.setattr(annotators, "ANNOTATORS", [*annotators.ANNOTATORS, Shouts])
    rows = [{"domain": "toys", "text": "Fun" + "!" * n, "rating": 5} for n in range(4)]
    corpus = refresh(rows, "--no-graph")
    assert corpus.domains["toys"].annotations == {"shouts": "0"}

    warehouse = Warehouse(spark, open_store(tmp_path / "store"))
    stored = stored_reviews(warehouse, corpus, "toys").select("key", "text").toArrow()
    others = pa.table([[b"elsewhere"] * 2, ["Oh! No!"] * 2], schema=stored.schema)
    mixed = spark.createDataFrame(pa.concat_tables([stored, others]))
    expected = {"Fun" + "!" * n: n for n in range(4)} | {"Oh! No!": 2}
    assert found(Shouts(Settings()), mixed) == (1, expected)
    assert found(Shouts(Settings(seed=1)), mixed) == (5, expected)
    sdams("clean", "--store", tmp_path / "store", "--keep", 1)
    assert found(Shouts(Settings()), mixed) == (1, expected)


def test_word_counts_are_made_anew_when_the_tokens_change(sdams, trained, tmp_path, monkeypatch):
    store = shutil.copytree(trained, tmp_path / "store")
    before = open_store(store).manifest().corpus
    monkeypatch.setattr("sdams_spark.corpus.counts.deltas.tokens_of", lambda language: "later")
    sdams("train", "--store", store, "--method", "source-only", "--target", "books", "--force")
    after = open_store(store).manifest().corpus
    assert list(after.layers["words"]) == [after.id] != [before.id]
    assert after.layers["pairs"] == before.layers["pairs"]
    assert after.domains["books"].tokens == "later"
    assert stored_counts(store) == stored_counts(trained)
