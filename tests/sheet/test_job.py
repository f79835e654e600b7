import random
import shutil
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import Field
from scipy import stats

from sdams_spark import api
from sdams_spark.reading.mentions import theme_names
from sdams_spark.sheet import drafting
from sdams_spark.text.keys import review_ids
from tests.helpers import sample_rows, write_jsonl
from tests.sheet.mock_server import codes, says
from tests.sheet.sheets import read_csv, write_csv

PERSONAL = "Write to ann@example.com<br>about the lid."


def test_a_sample_is_of_rows_and_grows_whatever_their_order(sdams, tmp_path):
    texts = [f"Review number {n}" for n in range(1500)] + ["Good"] * 490 + [PERSONAL] * 10
    given = write_jsonl(tmp_path / "in.jsonl", [{"text": t} for t in [*texts, "<br>", " "]])
    out = sdams("sample", "--input", given, "--count", 6000, "--output", tmp_path / "all.csv").out
    assert "2,000 random reviews, which is all" in out
    rows = read_csv(tmp_path / "all.csv")
    assert Counter(row["text"] for row in rows).most_common(2) == [
        ("Good", 490),
        ("Write to [email]\nabout the lid.", 10),
    ]
    assert {(r["drawn"], r["domain"], r["sampled_from"], r["themes"]) for r in rows} == {
        ("random", "reviews", "1502", "")
    }
    (id,) = review_ids(pa.array(["Write to ann@example.com about the lid."])).to_pylist()
    assert sum(row["id"] == id for row in rows) == 10

    first = [row["text"] for row in rows[:400]]
    assert stats.binomtest(first.count("Good"), 400, 490 / 2000).pvalue > 0.001
    numbers = [int(text.split()[-1]) / 1500 for text in first if text.startswith("Review")]
    assert stats.kstest(numbers, "uniform").pvalue > 0.001

    random.Random(0).shuffle(texts)
    api.sample(texts, 1000, tmp_path / "part.csv", settings={"show_personal_data": True})
    part = read_csv(tmp_path / "part.csv")
    assert [row["id"] for row in part] == [row["id"] for row in rows[:1000]]
    assert any("ann@example.com" in row["text"] for row in part)


@pytest.mark.slow
def test_a_text_counts_once_in_each_domain_however_few_are_drawn(spark, tmp_path):
    texts = {"a": ["Good"] * 30 + ["Bad"], "b": ["Good", "Fine", "Poor"] * 10}
    api.sample(texts, 20, path := tmp_path / "sheet.csv")
    assert {row["domain"] + row["sampled_from"] for row in read_csv(path)} == {"a2", "b3"}
    with pytest.raises(api.InputError, match="no review with any text"):
        api.sample(["<br>"], 20, tmp_path / "none.csv")


def test_a_stores_themes_are_listed_or_drafted_into_a_file(sdams, trained, server, tmp_path):
    given = write_jsonl(tmp_path / "in.jsonl", [*sample_rows("kitchen", 39), {"text": PERSONAL}])
    sheet, drafted = tmp_path / "sheet.csv", tmp_path / "sheet-themes.csv"
    call = ["sample", "--input", f"kitchen={given}", "--store", trained, "--output", sheet]
    sdams(*call, "--count", 20)
    names = set(theme_names(api.load(trained)._models, "kitchen"))
    assert names and names <= {row["theme_list"].partition(":")[0] for row in read_csv(sheet)}

    draft = [
        {"name": name, "description": "=Boiling", "heading": "Tools"}
        for name in ("Kettles; pans", "kettles,  pans", "None", "Lids")
    ]
    server.answer = lambda data: codes("Lids") if isinstance(data, str) else says({"themes": draft})
    call += ["--llm-url", server.url, "--llm-model", "mock", "--show-personal-data"]
    sdams(*call, "--count", 20)
    found = server.asked[0]["found"]
    assert found and found.keys() <= names
    assert all(quote in given.read_text() for quotes in found.values() for quote in quotes)
    assert "Write in English" in server.requests[0]["messages"][0]["content"]
    themes = read_csv(drafted)
    assert [list(row.values()) for row in themes] == [
        [name, "'=Boiling", "Tools", ""] for name in ("Kettles, pans", "Lids")
    ]

    write_csv(drafted, [*themes, {"theme": "Ovens"}])
    out = sdams(*call, "--count", 40).out
    assert "40 coded and 0 blank" in out and f"--themes {drafted}" in out
    assert len(server.requests) == 41 and '"Ovens"' in server.requests[-1]["messages"][0]["content"]
    assert "[email]" in str(server.requests) and "ann@" not in str(server.requests)


def test_mistakes_are_told_before_anything_is_read_or_sent(sdams, server, tmp_path):
    sheet = write_csv(
        tmp_path / "sheet.csv", [dict.fromkeys(("text", "themes", "drawn", "id"), "a")]
    )
    call = ["sample", "--input", tmp_path / "absent.csv", "--count", 5, "--output", sheet]
    url, model = ["--llm-url", server.url], ["--llm-model", "mock"]
    assert "needs the model's name" in sdams(*call, *url, code=2).err
    assert "needs its server's address" in sdams(*call, *model, code=2).err
    assert "Give --themes" in sdams(*call, *url, *model, code=2).err
    assert not server.requests


def coded_by_both(sdams, server, folder, rows, count):
    """The themes that two stores learn: from the mock's sheet, and from a person's."""
    truth = {" ".join(row["text"].split()): row["themes"] for row in rows}
    names = sorted({name for themes in truth.values() for name in themes})
    themes = write_csv(folder / "themes.csv", [{"theme": name} for name in names])
    given = write_jsonl(folder / "in.jsonl", [{"text": text} for text in truth])
    call = ["sample", "--input", f"own={given}", "--themes", themes, "--count", count]
    sdams(*call, "--output", folder / "person.csv")
    by_id = dict(zip(review_ids(pa.array(list(truth))).to_pylist(), truth.values(), strict=True))
    blank = read_csv(folder / "person.csv")
    answers = {row["text"].lstrip("'"): by_id[row["id"]] for row in blank}
    write_csv(
        folder / "person.csv",
        [
            row
            | {"themes": ";".join(by_id[row["id"]]) or "none"}
            | {"complaints": "none", "label": "neutral"}
            for row in blank
        ],
    )
    server.answer = lambda text: codes(*answers[text.lstrip("'")])
    sdams(*call, "--output", folder / "model.csv", "--llm-url", server.url, "--llm-model", "mock")
    for coder in ("person", "model"):
        store = folder / coder
        taught = ["--themes", themes, "--coded", folder / f"{coder}.csv", "--no-graph"]
        sdams("run", "--store", store, "--unlabeled", f"own={given}", *taught)
        yield api.load(store)._models.theme_lists("own")[0]


@pytest.mark.slow
def test_a_mock_with_the_public_labels_teaches_what_the_coded_file_does(
    sdams, server, real_data, tmp_path
):
    rows = pq.read_table(real_data / "coded.parquet", filters=[("set", "=", "tv")]).to_pylist()
    person, model = coded_by_both(sdams, server, tmp_path, rows, 1000)
    assert (person.coder, model.coder) == (None, "mock")
    assert len(person.verdicts) > 950 and model.verdicts == person.verdicts
    assert model.themes == person.themes and any(theme.weights for theme in model.themes)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not installed")
def test_a_real_server_drafts_themes_and_codes_by_them(sdams, tmp_path, monkeypatch):
    from tests.sheet.real_server import MODEL, llama_server

    class ShortDraft(drafting._Draft):  # So small a model goes on until it is stopped.
        themes: list[drafting._Theme] = Field(min_length=1, max_length=2)

    monkeypatch.setattr(drafting, "_Draft", ShortDraft)
    given = write_jsonl(tmp_path / "in.jsonl", sample_rows("kitchen", 200))
    sheet = tmp_path / "sheet.csv"
    with llama_server(tmp_path) as url:
        model = ["--llm-url", url, "--llm-model", MODEL, "--set", "llm.timeout=300"]
        sdams("sample", "--input", given, "--count", 3, "--output", sheet, *model)
    names = {row["theme"] for row in read_csv(tmp_path / "sheet-themes.csv")}
    rows = read_csv(sheet)
    assert [row["coder"] for row in rows] == [MODEL] * 3
    assert {name for row in rows for name in row["themes"].split("; ")} <= {*names, "none"}
