import csv
import datetime
import decimal
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import Observation
from sklearn import metrics

from sdams_spark import api
from sdams_spark.corpus.reviews import StoredReviews
from sdams_spark.corpus.samples import collect_domains, sample_sizes
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.learn.training import train_lexicons
from sdams_spark.scoring import output as outputs
from sdams_spark.settings.job import Settings
from sdams_spark.tables.small_tables import read_small_table
from tests.helpers import open_store, sample_rows, write_jsonl
from tests.reviews.reading import saved

ADDED = [f"sentiment_{name}" for name in ("label", "score", "probability", "domain", "run")]


@pytest.fixture
def score(sdams, trained, tmp_path):
    def run(*flags, code=0, output=tmp_path / "out"):
        return sdams("score", "--store", trained, "--output", output, *flags, code=code)

    return run


def test_every_row_and_column_is_kept_and_scores_equal_the_drivers(spark, trained, score, tmp_path):
    texts = [
        "A hot, sharp blade!",
        None,
        " ",
        "<br/>",
        "Not  good &amp; not sturdy\n",
        "A hot, sharp blade!",
    ]
    table = pa.table(
        {
            "Review Text": texts,
            "a.b `c`": [decimal.Decimal("1.50")] * 6,
            "day": [datetime.date(2026, 1, 1)] * 6,
            "file": [[{"k": 1}]] * 6,
            "rating": ["junk"] * 6,
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    score(f"--input=Kitchen={tmp_path}/in.parquet")
    out = pq.read_table(tmp_path / "out")
    assert out.column_names == [*table.column_names, *ADDED]
    assert out.select(table.column_names).to_pylist() == table.to_pylist()
    assert out["sentiment_label"].to_pylist() == [
        "positive",
        None,
        None,
        None,
        "negative",
        "positive",
    ]
    assert out["sentiment_probability"].null_count == 3
    assert set(out["sentiment_domain"].to_pylist()) == {"kitchen"}

    store, settings = open_store(trained), Settings()
    corpus = store.manifest().corpus
    sizes, _ = sample_sizes(corpus, settings.limits, corpus.domains)
    samples = collect_domains(StoredReviews(Warehouse(spark, store), corpus), sizes, settings.seed)
    lexicon = (
        train_lexicons(samples, list(corpus.domains), settings, None).models["kitchen"].lexicon
    )
    on_driver = lexicon.scores(pa.array([texts[0], "Not good & not sturdy"]))
    assert out["sentiment_score"].take([0, 4]).to_pylist() == pytest.approx(on_driver)
    plain = [each and each.score for each in api.load(trained).score("kitchen", texts)]
    assert out["sentiment_score"].to_pylist() == plain


def test_several_inputs_make_one_table_of_json_lines(score, tmp_path):
    (tmp_path / "a.csv").write_text(",text,id\n0,So unpredictable,007\n")
    write_jsonl(tmp_path / "b.jsonl", [{"text": "So unpredictable", "id": 7}])
    inputs = [f"--input=films={tmp_path}/a.csv", f"--input=kitchen={tmp_path}/b.jsonl"]
    score(*inputs, "--output-format", "jsonl", "--top-terms", 1)
    a, b = (
        json.loads(line)
        for f in sorted(tmp_path.glob("out/part*"))
        for line in f.read_text().splitlines()
    )
    assert (a["_c0"], a["id"], a["id_2"], b["id"], b["id_2"]) == ("0", "007", None, None, 7)
    assert (a["sentiment_label"], b["sentiment_label"]) == ("positive", "negative")
    assert a["sentiment_terms"] == b["sentiment_terms"] == ["unpredictable"]


def test_csv_is_safe_in_a_spreadsheet(score, tmp_path):
    texts = ["=1+1", " @cmd", "-bad-", 'a "b",\nc;=d ', "-3.5"]
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": text, "=key": [1]} for text in texts])
    score(f"--input=books={path}", "--output-format", "csv")
    with next(tmp_path.glob("out/part*")).open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == ["'=1+1", "' @cmd", "'-bad-", 'a "b",\nc;\'=d ', "-3.5"]
    assert rows[0]["'=key"] == "[1]"


def test_output_is_replaced_only_when_asked_and_only_by_a_whole_result(score, tmp_path):
    good = write_jsonl(tmp_path / "good.jsonl", [{"text": "Great", "shop": "Books"}])
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"text": "Awful", "shop": "cars"}])
    score(f"--input=books={good}")
    assert "--overwrite" in score(f"--input=books={bad}", code=2).err
    by_shop = [f"--input={bad}", "--domain-column=shop", "--overwrite"]
    assert "no model for 'cars'" in score(*by_shop, code=2).err
    assert pq.read_table(tmp_path / "out")["text"].to_pylist() == ["Great"]
    score(*by_shop, "--use-global-model")
    assert pq.read_table(tmp_path / "out")["sentiment_label"].to_pylist() == ["negative"]

    assert (
        "already has the column"
        in score(f"--input=books={tmp_path}/out", output=tmp_path / "new", code=2).err
    )
    assert (
        "overlaps the input"
        in score(f"--input=books={good}", "--overwrite", output=tmp_path, code=2).err
    )
    assert good.exists()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_one_file_has_the_rows_in_order_and_their_text_as_text(score, tmp_path, monkeypatch, name):
    saved(tmp_path, "in/a.csv", "id,text\n007,=great\n008,\n")
    saved(tmp_path, "in/b.jsonl", '{"id": "009", "text": "Awful café", "tags": [1]}')
    saved(tmp_path, "in/c.csv", "id,text\n010,qqq" + " qqq" * 50 + "\n")
    flags, output = [f"--input=books={tmp_path}/in"], tmp_path / name
    printed = score(*flags, output=output).out
    assert "4 rows" in printed and "1 with no known word" in printed and "1 with no text" in printed
    rows = [row for _, row in read_small_table(str(output), ["id", "text", "tags", ADDED[0]])]
    assert [(row["id"], row["text"][:10], row["tags"], row[ADDED[0]]) for row in rows] == [
        ("007", "=great", "", "positive"),
        ("008", "", "", ""),
        ("009", "Awful café", "[1]", "negative"),
        ("010", "qqq qqq qq", "", ""),
    ]
    before = output.read_bytes()
    assert b'"=great' not in before
    flags = [f"--input=books={tmp_path}/in/a.csv"]
    assert "--overwrite" in score(*flags, output=output, code=2).err
    monkeypatch.setattr(outputs, "MAX_ROWS", 1)
    assert "Name a folder" in score(*flags, "--overwrite", output=output, code=2).err
    assert output.read_bytes() == before


def test_keys_and_types_that_come_late_are_kept(score, tmp_path):
    late = {"note": "new", "id": "x7"}
    rows = [{"id": 1, "text": "Great"}] * 300 + [{"id": 2, "text": "Awful"} | late]
    assert (
        "300 positive, 1 negative"
        in score(f"--input=books={write_jsonl(tmp_path / 'a.jsonl', rows)}").out
    )
    assert pq.read_table(tmp_path / "out").to_pylist()[-1].items() >= late.items()


def test_a_killed_job_and_a_silent_observation_cost_nothing(score, tmp_path, monkeypatch):
    saved(tmp_path, "out/__magic_job-1/part-0.pending", "{}")
    saved(tmp_path, "out/_temporary/0/part-0-a.parquet", "half")
    monkeypatch.setattr(Observation, "get", {})
    path = saved(tmp_path, "in.csv", "text\nGreat\nAwful\n")
    assert "1 positive, 1 negative" in score(f"--input=books={path}").out
    assert pq.read_table(tmp_path / "out")["text"].to_pylist() == ["Great", "Awful"]
    assert not any(each.is_dir() for each in (tmp_path / "out").iterdir())


def test_a_misread_input_leaves_no_output(score, tmp_path):
    (tmp_path / "in.csv").write_bytes("text\nnaïve\ncafé\n".encode("latin-1"))
    assert "--encoding" in score(f"--input=books={tmp_path}/in.csv", code=2).err
    assert not list(tmp_path.glob("out/*"))


def test_evaluate_matches_scikit_learn_and_warns_of_training_reviews(sdams, trained, tmp_path):
    rows = pd.DataFrame(sample_rows("books", 20) + sample_rows("books", 180, seed=5))
    path = write_jsonl(tmp_path / "test.jsonl", rows.to_dict("records"))
    result = sdams("evaluate", "--store", trained, f"--input=kitchen={path}", "--json")
    found, labels = result.json["domains"]["kitchen"], rows["rating"] > 3
    scores = pd.Series(each.score for each in api.load(trained).score("kitchen", rows["text"]))
    assert found["accuracy"]["value"] == pytest.approx(metrics.accuracy_score(labels, scores > 0))
    assert found["auc"]["value"] == pytest.approx(metrics.roc_auc_score(labels, scores), abs=1e-3)
    assert found["in_training"] == 20 and "training data" in result.err
    assert (
        "predicted positive" in sdams("evaluate", "--store", trained, f"--input=books={path}").out
    )


def test_evaluate_counts_three_classes_and_rows_with_no_label(sdams, trained, tmp_path):
    rows = pd.DataFrame(sample_rows("kitchen", 60, seed=5))
    more = {"text": ["qqq", "It came on Monday.", "I ordered it."], "rating": [5, 3, 3]}
    rows = pd.concat([rows[["text", "rating"]], pd.DataFrame(more)])
    path = write_jsonl(tmp_path / "test.jsonl", rows.to_dict("records"))
    call = ["evaluate", "--store", trained, f"--input=kitchen={path}", "--neutral"]
    found = sdams(*call, "--json").json["domains"]["kitchen"]

    classes = {1: "negative", 2: "negative", 3: "neutral", 4: "positive", 5: "positive"}
    scored = api.load(trained, settings={"score.neutral": True}).score("kitchen", rows["text"])
    actual, predicted = rows["rating"].map(classes), [each.label or "none" for each in scored]
    f1 = metrics.f1_score(actual, predicted, labels=actual.unique(), average="macro")
    assert found["macro_f1"]["value"] == pytest.approx(f1)
    assert (found["reviews"], found["no_label"], found["recall"]["neutral"]) == (63, 1, 1)
    assert found["majority_baseline"] == actual.value_counts(normalize=True).max()
    assert "predicted neutral" in sdams(*call).out
