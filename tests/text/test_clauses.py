import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.clauses import split_clauses


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "The bed was hard but the staff were kind.",
            "The bed was hard|the staff were kind.",
        ),
        ("en", "Friendly crew, dirty toilets; no wifi", "Friendly crew|dirty toilets|no wifi"),
        ("en", "We were late and the bag was lost", "We were late|the bag was lost"),
        ("en", "Mr. Lee paid $1,000.50. Fine", "Mr. Lee paid $1,000.50.|Fine"),
        ("en", 'Lovely! 👍 "Go there."', 'Lovely! 👍|"Go there."'),
        ("en", "Rude staff\nThe seat was not\nclean", "Rude staff|The seat was not clean"),
        ("de", "Es ist schön, aber der Akku ist schwach.", "Es ist schön|der Akku ist schwach."),
        (
            "ja",
            "部屋は狭いですが、朝食は最高。また来ます",
            "部屋は狭いですが|朝食は最高。|また来ます",
        ),
        ("zh", "味道不错但是送餐太慢了", "味道不错|送餐太慢了"),
        ("ru", "Игра красивая, но сюжет скучный", "Игра красивая|сюжет скучный"),
    ],
)
def test_where_clauses_end(language, text, expected):
    found = split_clauses(pa.array([text]), language).texts.to_pylist()
    assert "|".join(found) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The room was clean, quiet and comfortable.",
        "The food and the wine were great.",
        "The food, however, was cold.",
        "When we arrived, the pool was shut.",
        "The lid is flimsy (it broke, I think).",
        "It is small but very clean.",
        "Nothing but trouble with the lid.",
    ],
)
def test_what_cannot_stand_alone_is_not_cut_off(text):
    assert split_clauses(pa.array([text]), "en").texts.to_pylist() == [text]


def test_rows_sentences_sides_and_what_is_unreal():
    texts = [
        "N/A",
        None,
        "Pros: the café\nCons: none",
        "I hoped for a pool, but there is none. Why?",
    ]
    found = split_clauses(pa.array([*texts, "Great if you swim.\nOwner reply: Thanks!"]), "en")
    assert found.rows.tolist() == [2, 3, 3, 3, 4]
    assert found.sentences.tolist() == [0, 1, 1, 2, 3]
    assert found.sides.tolist() == [1, 0, 0, 0, 0]
    assert found.is_unreal.tolist() == [False, True, False, True, False]


PARTS = st.sampled_from(["Cons: ", "é良👍", " but ", ", ", ". ", "\n", "it is bad", "(", "?", "- "])


@given(st.lists(st.lists(PARTS | st.text(max_size=3), max_size=12).map("".join), max_size=4))
def test_offsets_are_in_order_and_give_the_clauses(texts):
    found = split_clauses(pa.array(["cut off", *texts], pa.string())[1:], "en")
    found.texts.validate(full=True)
    last = (-1, 0)
    for row, start, end, clause in zip(
        found.rows, found.starts, found.ends, found.texts.to_pylist(), strict=True
    ):
        assert last <= (row, start) < (last := (row, end))
        assert bytes(max(byte, 32) for byte in texts[row].encode()[start:end]).decode() == clause
