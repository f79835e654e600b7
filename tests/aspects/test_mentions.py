import shutil

import pandas as pd
import pyarrow as pa
import pytest

import sdams_spark.api
from sdams_spark.aspects.judge import judge
from sdams_spark.aspects.topics import Topics
from sdams_spark.corpus.annotators import Opinions
from sdams_spark.parse.opinions.candidates import find_opinions
from sdams_spark.settings.job import Settings
from sdams_spark.store.pools import Pool
from tests.helpers import open_store, write_jsonl

MIXED = "The blade is sharp, but the lid is flimsy."
BOTH_WAYS = "The pans are sturdy. Sadly, the pan is blunt and awful."
NO_THINGS = pd.DataFrame(columns=["modifier", "head", "named", "described", "subject"], dtype=int)


def test_a_row_for_each_mention_and_no_second_parse(sdams, trained, tmp_path):
    store = shutil.copytree(trained, tmp_path / "store")
    texts = [
        ("kitchen", MIXED),
        ("kitchen", "It came on Monday."),
        ("kitchen", BOTH_WAYS),
        ("kitchen", "The oven is <b>hot</b>."),
        ("electronics", "The oven is <b>hot</b>."),
        ("kitchen", MIXED),
    ]
    rows = [
        {"a.id": at, "key": "k", "kind": kind, "text": text}
        for at, (kind, text) in enumerate(texts)
    ]
    call = ["aspects", "--store", store, "--output", tmp_path / "out", "--domain-column", "kind"]
    told = sdams(*call, "--input", write_jsonl(tmp_path / "all.jsonl", rows)).out

    table = pd.read_parquet(tmp_path / "out")
    added = ["aspect", "aspect_topic", "aspect_opinion", "aspect_label", "aspect_score"]
    assert list(table) == [*rows[0], *added] and "Wrote 8 mentions" in told
    assert table[["a.id", *added[:4]]].to_numpy().tolist() == [
        [0, "blade", "blade", "sharp", "positive"],
        [0, "lid", "lid", "flimsy", "negative"],
        [2, "pans", "pan", "sturdy", "positive"],
        [2, "pan", "pan", "blunt, awful", "negative"],
        [3, "oven", "oven", "hot", "positive"],
        [4, "oven", "oven", "hot", "negative"],
        [5, "blade", "blade", "sharp", "positive"],
        [5, "lid", "lid", "flimsy", "negative"],
    ]
    assert ((table["aspect_score"] > 0) == (table["aspect_label"] == "positive")).all()
    assert list(table["text"]) == [texts[at][1] for at in table["a.id"]]

    more = write_jsonl(tmp_path / "more.jsonl", [rows[0], rows[0] | {"text": "A lovely kettle."}])
    assert "--overwrite" in sdams(*call, "--input", more, code=2).err
    sdams(*call, "--input", more, "--overwrite")
    assert list(pd.read_parquet(tmp_path / "out")["aspect"]) == ["blade", "lid", "kettle"]
    opened = open_store(store)
    segments = Pool(opened, Opinions.name, Opinions(Settings()).version).segments()
    assert list(map(opened.table_rows, segments)) == [4, 1]


@pytest.mark.parametrize(
    ("row", "flags", "message"),
    [
        ({"Aspect": "x"}, [], "already has the column 'Aspect'"),
        ({}, ["--set", "parse.model=absent"], "Aspects need a parser"),
    ],
)
def test_refusals(sdams, trained, tmp_path, row, flags, message):
    store = shutil.copytree(trained, tmp_path / "store")
    file = write_jsonl(tmp_path / "rows.jsonl", [{"text": MIXED} | row])
    call = ["--store", store, "--input", f"kitchen={file}", "--output", tmp_path / "out"]
    assert message in sdams("aspects", *call, *flags, code=2).err
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("texts", [["", "Yes."], ["It came on Monday."], ["Yes.", MIXED, ""]])
def test_each_text_gets_its_own_mentions_even_if_none(trained, texts):
    lexicon = sdams_spark.api.load(trained)._models.lexicon("kitchen")
    found = find_opinions(pa.array(texts), Settings().parse)
    judged = judge(found, pa.array(texts), lexicon, Topics.of("kitchen", NO_THINGS)).to_pylist()
    aspects = [[each["aspect"] for each in mentions] for mentions in judged]
    assert aspects == [["blade", "lid"] * (MIXED in text) for text in texts]


def test_lists_notes_headings_and_what_is_not_asserted(trained):
    expected = {
        "No wifi\nGreat kettle": {"kettle": True},
        "Lid: terrible\nNon-stick base - excellent": {"Lid": False, "Non-stick base": True},
        "handle awful\nblade great": {"handle": False, "blade": True},
        "Pros: size, colour. Cons: the price.": {"size": True, "colour": True, "price": False},
        "The lid is not\nsturdy.": {"lid": False},
        "The lid is awful.\nSeller response: Our lids are great.": {"lid": False},
        "I was hoping for a great lid, but the lid is awful.": {"lid": False},
        "Good morning. Is the blade good? If the lid is great, I will say so.": {},
    }
    lexicon, texts = sdams_spark.api.load(trained)._models.lexicon("kitchen"), pa.array(expected)
    found = find_opinions(texts, Settings().parse)
    judged = judge(found, texts, lexicon, Topics.of("kitchen", NO_THINGS)).to_pylist()
    sides = [sorted((each["aspect"], each["score"] > 0) for each in own) for own in judged]
    assert sides == [sorted(each.items()) for each in expected.values()]
