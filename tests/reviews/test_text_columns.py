"""What a row's text is made of: its columns, its line breaks, and where it is cut."""

import hashlib

import pyarrow as pa
import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.tables.columns import choose_columns
from sdams_spark.text.side_headings import without_side_headings
from tests.helpers import write_jsonl
from tests.reviews.reading import audited


def taken(names, **options):
    return choose_columns(names, ReadOptions(**options), "a.csv", None).describe(names)


@pytest.mark.parametrize(
    ("liked", "disliked"),
    [
        ("Pros", "cons"),
        ("Positive_Review", "Negative_Review"),
        ("Liked", "Disliked"),
        ("What did you like?", "What didn't you like?"),
        ("What do you like best about us?", "What could we improve?"),
    ],
)
def test_likes_and_dislikes_are_found_by_their_usual_names(liked, disliked):
    assert taken([disliked, "id", liked]) == {"liked": liked, "disliked": disliked}


def test_beside_a_column_of_text_they_count_only_when_asked_for():
    assert taken(["Review", "Liked"]) == {"text": "Review", "label": "Liked"}
    assert taken(["text", "pros", "cons"]) == {"text": "text"}
    assert taken(["pros", "cons"], text_column=["pros", "cons"]) == {"text": "pros + cons"}
    both = {"text": "text", "liked": "Q1", "disliked": "cons"}
    assert taken(["text", "Q1", "cons"], liked_column="Q1") == both
    with pytest.raises(InputError, match="no column with a usual name for the text"):
        taken(["Likes", "Dislikes", "Q1"])
    with pytest.raises(InputError, match="the same column"):
        taken(["Q1"], liked_column="Q1", disliked_column="q1")


def test_the_answers_to_a_one_sided_question_are_on_its_side():
    improve, both = "What should we improve?", "What did you like or dislike?"
    names = ["id", "What did you like?", improve, both]
    assert taken(names, text_column=improve) == {"disliked": improve}
    assert taken(names, text_column=[both, improve]) == {"text": both, "disliked": improve}


def test_answers_stand_under_headings_and_end_at_a_marker(spark, tmp_path):
    rows = [
        {"title": "Fine", "pros": "Pay", "cons": "Hours ## internal note"},
        {"title": None, "pros": " ", "cons": "Pay"},
        {"title": None, "pros": "Pay [HR] thanks", "cons": None},
    ]
    (counts,), found = audited(
        spark, write_jsonl(tmp_path / "a.jsonl", rows), cut_at=["##", "[HR]"]
    )
    texts = found.toArrow()["text"].combine_chunks().cast(pa.string())
    assert texts.to_pylist() == [
        "Fine\n\nPros:\t\nPay\n\nCons:\t\nHours",
        "Cons:\t\nPay",
        "Pros:\t\nPay",
    ]
    assert without_side_headings(texts).to_pylist() == ["Fine. Pay. Hours", "Pay", "Pay"]
    assert counts.others_words == 2


def test_a_text_keeps_its_line_breaks_and_the_key_that_it_had_without_them(spark, tmp_path):
    texts = [" No complaints\r\n\r\nGreat  quality\n", "Bad.\n\nResponse from the owner: Thanks!"]
    (counts,), rows = audited(
        spark, write_jsonl(tmp_path / "a.jsonl", [{"text": t} for t in texts])
    )
    assert [(row.text, row.key) for row in rows.collect()] == [
        (text.strip(), hashlib.sha256(" ".join(text.split()).encode()).digest()[:16])
        for text in texts
    ]
    assert counts.others_words == 1
