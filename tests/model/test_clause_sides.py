import numpy as np
import pyarrow as pa
import pytest

from sdams_spark import api
from sdams_spark.model.clause_sides import judge_clauses
from sdams_spark.text.clauses import split_clauses
from tests.helpers import ROOT

HAPPY = "The meal was delicious. I love this airline. The wifi was fast. " * 8
UNHAPPY = "The meal was stale. This airline is terrible. The wifi was slow. " * 8


@pytest.fixture(scope="module")
def side():
    """The side of a review's last clause."""
    models = api.load(ROOT / "tests/released/0.3/store")._models

    def judge(review, domain="flights"):
        lexicon, texts = models.lexicon(domain, "en"), pa.array([review])
        log_odds = lexicon.model.slope * lexicon.scores(texts)
        found = judge_clauses(split_clauses(texts, "en"), lexicon, log_odds)
        assert np.all(found.sides * found.scores >= 0)
        return found.sides[-1]

    return judge


@pytest.mark.parametrize("before", ["", HAPPY, UNHAPPY], ids=["alone", "happy", "unhappy"])
@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("The crew were very rude.", -1),
        ("This was a delay of 2 hours and 15 minutes.", -1),
        ("The seat was not comfortable.", -1),
        ("The crew were friendly.", 1),
        ("We sat in row 12.", 0),
    ],
)
def test_an_explicit_opinion_keeps_its_side_in_any_review(side, before, clause, expected):
    assert side(before + clause) == expected


def test_what_is_missing_is_a_complaint_and_never_praise(side):
    assert side("There was no sandwich.") == side(UNHAPPY + "There was no sandwich.") == -1
    assert side(HAPPY + "There was no sandwich.") <= 0


def test_a_question_or_a_wish_is_no_praise(side):
    assert side(HAPPY + "Is the crew friendly?") == 0
    assert side(HAPPY + "I hope that the crew is friendly.") == 0


def test_a_heading_gives_its_side_to_words_that_have_none(side):
    assert side("Cons:\nawful, terrible, useless\nPros:\nrow 12") == 1
    assert side("Pros:\nwonderful, lovely, superb\nCons:\nrow 12") == -1


@pytest.mark.parametrize(
    "answer", ["Better wifi", "Faster wifi", "Cleaner showers", "Lower prices"]
)
def test_what_a_dislike_asks_for_is_a_complaint(side, answer):
    assert side(f"Cons:\n{answer}") == -1
    assert side(f"Pros:\n{answer}") == 1


def test_an_explicit_opinion_overrules_its_heading(side):
    assert side("Cons:\nThe crew were wonderful and friendly") >= 0
    assert side("Cons:\nThe crew were not rude") >= 0
    assert side("Pros:\nThe crew were terrible and rude") <= 0


def test_the_users_word_is_explicit(side):
    assert side("It is sharp. It is great. I love it. " * 8 + "It is paper thin.", "kitchen") == -1
