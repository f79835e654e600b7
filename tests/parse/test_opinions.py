import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdams_spark.parse.opinions.candidates import find_opinions
from sdams_spark.settings.sections import ParseSettings


def candidates(*texts):
    return find_opinions(pa.array(texts, pa.string()), ParseSettings()).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A quiet room, but the staff were rude.", {("room", "quiet"), ("staff", "rude")}),
        ("The battery life is very short.", {("battery life", "very short")}),
        ("I love the colour and the size.", {("colour", "love"), ("size", "love")}),
        ("The food and the wine were superb.", {("food", "superb"), ("wine", "superb")}),
        ("The bed was not comfortable.", {("bed", "not comfortable")}),
        ("The room was not big but quiet.", {("room", "not big"), ("room", "quiet")}),
        (
            "The room was not clean or quiet.",
            {("room", "not clean"), ("room", "not clean or quiet")},
        ),
        ("I don’t like the handle.", {("handle", "don't like")}),
        ("We were unhappy with the service.", {("service", "unhappy")}),
        ("It fits perfectly.", {("fits", "perfectly")}),
        ("It is easy to clean.", {("clean", "easy")}),
    ],
)
def test_things_are_tied_to_the_words_that_judge_them(text, expected):
    (found,) = candidates(text)
    assert {(each["aspect"], each["opinion"]) for each in found if each["rule"]} == expected


def test_a_thing_has_its_dictionary_form_and_its_sentence():
    (found,) = candidates("We came on foot. The hotel rooms were dirty.")
    fields = [(each["sentence"], each["modifier"], each["head"], each["rule"]) for each in found]
    assert fields == [(0, "", "foot", ""), (1, "hotel", "room", "predicate")]


PIECES = [
    "the",
    "room",
    "rooms",
    "-",
    "wi-fi",
    "was",
    "not",
    "n't",
    "good",
    "and",
    "but",
    ",",
    ".",
    "(",
    "no",
    "very",
    "fits",
    "well",
    "to",
    "é",
    "3",
    "\n",
]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join), max_size=6))
def test_any_text_gives_the_same_alone_as_in_a_batch(texts):
    together = candidates(*texts)
    assert together == [candidates(text)[0] for text in texts]
    for text, found in zip(texts, together, strict=True):
        assert all(each["aspect"].split()[-1] in text.replace(" n't", "n't") for each in found)
