"""What feature spec 3 reads in a text, and what it leaves out."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.text.layout.own_words import holds_others_words, own_words
from sdams_spark.text.layout.reading import as_read
from sdams_spark.text.terms.specs import PHRASES, feature_spec

NON_ANSWERS = [
    "N/A",
    " none. ",
    "[deleted]. [deleted]",
    "...",
    "Keine Angabe",
    "特になし",
    "Cons: n/a",
]


def read(text):
    return " ".join(as_read(pa.array([text]))[0][0].as_py().split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No complaints\nGreat quality", "No complaints . Great quality"),
        ("1. no fuss\r\n2. clean", "no fuss . clean"),
        ("Food: not\nseat: fine", "Food: not . seat: fine"),
        ("it was not\nvery clean", "it was not very clean"),
        ("Not exactly\nspotless, sadly.", "Not exactly spotless, sadly."),
        ("Pros: price. Cons: none.", "price. [cons:none]"),
        ("Pros:\t\nNothing\n\nCons:\t\nEverything", "[pros:none] [cons:everything]"),
        ("Cons:\nI can't think of any, but the pay", "but the pay [cons:none]"),
        ("Vorteile: Preis\nNachteile: keine", "Preis [cons:none]"),
        ("What did you dislike? The wait.", "The wait. [cons:only]"),
        ("+ cheap\n- it broke within a week", "cheap . it broke within a week [cons:longer]"),
    ],
)
def test_lines_and_headings(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It has its pros and cons: mostly pros.",
        "Sun, sea and sand. What could be better? Nothing.",
        "I got a reply from Amazon: they will not help me at all.",
        "Support response: very slow",
        "Nothing works",
        "No complaints",
        ":)",
    ],
)
def test_what_only_looks_like_a_marker_stays(text):
    assert read(text) == text


@pytest.mark.parametrize("copies", [1, 100], ids=["in Python", "screened by RE2"])
def test_non_answers_are_empty(copies):
    found = as_read(pa.array([*NON_ANSWERS, "Not nice", None] * copies))[0].to_pylist()
    assert found == ([""] * len(NON_ANSWERS) + ["Not nice", None]) * copies


@pytest.mark.parametrize(
    "others",
    [
        " Response from the owner: We are proud of our team.",
        "\nReply from Example Ltd 2 days ago\nWe are proud.",
        "\n\nAntwort vom Inhaber: Wir sind sehr stolz darauf.",
        "\n\n-- \nA. Sample, Happiness Team",
        "\nThanks,\nAda Sample\nAward-winning service",
        "\nSent from my phone",
        "\nBusiness response - We are proud of our team.",
        "\n\nThe owner replied: We are proud of our team.",
        "\n\nNOTICE: this message may be confidential.",
        "\n\nOn 3 March 2026, Support wrote:\nGreat news!",
        "\n\nFrom: Support\nSent: Monday\nGreat news!",
        "\n> Great news!",
        " great.service@example.com",
    ],
)
def test_only_the_writers_words_count(others):
    texts = pa.array(["ignored", "Plain.", f"It broke.{others}", None])[1:]
    assert own_words(texts)[1].as_py().strip() == read(texts[1].as_py()) == "It broke."
    assert holds_others_words(texts).tolist() == as_read(texts)[1].tolist() == [False, True, False]
    assert feature_spec(PHRASES, 2).as_read(texts) == texts


def test_the_writer_may_answer_below_the_quoted_lines():
    assert read("On 3 May 2026, Support wrote:\n> Is it fixed?\n\nIt works.") == "It works."


PARTS = ["Pros", "cons", ":", "：", "?", "\n", "\r\n", " ", "- ", "> ", "--", "none", "é", "a@b.co"]


@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=8).map("".join), min_size=1, max_size=4))
def test_a_text_is_read_alike_in_any_company(texts):
    together = as_read(pa.array(texts, pa.large_string()))[0].to_pylist()
    assert [" ".join(each.split()) for each in together] == list(map(read, texts))
