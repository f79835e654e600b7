import random
from collections import Counter

import pyarrow as pa
import pytest

from sdams_spark.corpus import parsed
from sdams_spark.corpus.collect import sample_sizes
from sdams_spark.settings.limits import Limits
from sdams_spark.settings.parse import ParseSettings
from sdams_spark.text.parse import extract_relations
from sdams_spark.text.tokens import MARKS, tokenise
from tests.helpers import open_store, sample_rows, stored_counts, write_jsonl

ROWS = sample_rows("books", 40) + sample_rows("kitchen", 40)


@pytest.fixture
def refresh(sdams, tmp_path):
    def run(rows, *flags, code=0):
        path, store = write_jsonl(tmp_path / "rows.jsonl", rows), tmp_path / "store"
        sdams(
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
        return open_store(store).manifest().corpus if code == 0 else None

    return run


def assert_equals_a_plain_python_count(store, rows):
    labels, pairs, words = {}, Counter(), Counter()
    for row in rows:
        labels.setdefault((row["domain"], row["text"]), set()).add(row["rating"])
    for domain, text in labels:
        for found in extract_relations(pa.array([text]), ParseSettings()).to_pylist()[0]:
            pairs[domain, *found.values()] += 1
        words.update(
            (domain, w) for w in tokenise(pa.array([text])).to_lists()[0] if w not in MARKS
        )
    stored = stored_counts(store)
    assert stored["pairs"] == sorted(
        {(*k[:3], pairs[*k[:3], True], pairs[*k[:3], False]) for k in pairs}
    )
    assert stored["words"] == sorted((*key, count) for key, count in words.items())
    flags = [(domain, bool(s & {4, 5}), bool(s & {1, 2})) for (domain, _), s in labels.items()]
    assert sorted((domain, *rest) for domain, _, *rest in stored["members"]) == sorted(flags)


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


def test_only_a_new_parser_parses_a_review_again(refresh, tmp_path, monkeypatch):
    refresh(ROWS)
    again = refresh(ROWS[:10], "--append")
    assert (again.refresh.parsed, again.refresh.added, again.domains["books"].drift.terms) == (
        0,
        0,
        0,
    )
    monkeypatch.setattr("sdams_spark.text.grammar.RULES_VERSION", -1)
    assert refresh(ROWS[:10], "--append").refresh.parsed == len(ROWS)
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS)


def test_an_interrupted_parse_resumes(refresh, tmp_path, monkeypatch):
    add = parsed.ParsedReviews.add

    def add_once(pool, *arguments):
        if pool.chunks:
            raise OSError("No space left on device")
        add(pool, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(parsed.ParsedReviews, "add", add_once)
        refresh(ROWS, "--set=limits.chunk_reviews=40", code=1)
    assert 20 < refresh(ROWS).refresh.parsed < 60
    assert_equals_a_plain_python_count(tmp_path / "store", ROWS)


def test_clean_erases_the_text_of_removed_reviews(sdams, spark, refresh, tmp_path):
    store = tmp_path / "store"
    refresh(ROWS)
    refresh(ROWS[5:])
    assert "Erased the text of 5 reviews" in sdams("clean", "--store", store, "--keep", 1).out
    texts = spark.read.parquet(f"{store}/parsed/*/*.parquet").select("text").collect()
    assert sorted(text for (text,) in texts) == sorted(row["text"] for row in ROWS[5:])
    assert [len(list((store / folder).iterdir())) for folder in ("runs", "corpora")] == [1, 1]
    assert refresh(ROWS).refresh.parsed == 5
    assert_equals_a_plain_python_count(store, ROWS)


def test_samples_are_capped_and_say_so(trained):
    corpus = open_store(trained).manifest().corpus
    sizes, notes = sample_sizes(corpus, Limits(max_labeled=100, max_sampled=500), ["kitchen"])
    assert {group: size for group, size in sizes.items() if size} == {
        ("books", True): 100,
        ("electronics", True): 100,
        ("kitchen", False): 300,
    }
    assert "'kitchen' is sampled: 300 of its 500" in notes[-1]
