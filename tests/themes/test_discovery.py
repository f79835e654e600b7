"""Themes are found with nothing given, kept from run to run, and edited. No Spark."""

import re

import pandas as pd
import pytest

from sdams_spark.reading.mentions import other_names, read_reviews, shown_themes, theme_names
from sdams_spark.scoring.themes import themes_by_review
from sdams_spark.themes.model import GivenTheme
from tests.themes.planted import LATER, SUBJECTS, as_arrow, counts, models_of, reviews, texts_of

TEXTS = texts_of(reviews(600))
pytestmark = pytest.mark.usefixtures("encoder")


@pytest.fixture(scope="module")
def models():
    return models_of(TEXTS)


@pytest.fixture(scope="module")
def lounges(real_data):
    texts = pd.read_csv(real_data / "formats/skytrax-lounge.csv")["content"][:600].tolist()
    return texts, models_of(texts)


def found(models, *texts):
    return themes_by_review(read_reviews(models, "flights", as_arrow(texts))).to_pylist()


def names_for(models, text):
    return {row["theme"] for row in found(models, text)} - {None}


def top_ten(models, texts):
    return dict(counts(models, texts, side=-1).most_common(10))


def test_a_complaint_and_its_praise_have_names_of_their_own_under_one_heading(models):
    assert any(name.startswith("Rude") for name in names_for(models, "The crew were rude."))
    (blame,), (praise,) = (names_for(models, f"The meal was {word}.") for word in ("bad", "great"))
    themes = {theme.name: theme for theme in shown_themes(models, "flights")}
    assert (themes[blame].kind, themes[praise].kind) == ("problem", "merit")
    assert themes[blame].parent == themes[praise].parent != ""


def test_a_review_has_a_row_for_each_theme_with_its_clause_or_one_row_of_nulls(models):
    texts = ["Café aside, the meal was delicious, but the sandwich was bad.", "Never again.", " "]
    rows = found(models, *texts)
    assert [row["row"] for row in rows] == [0, 0, 1] and rows[-1]["theme"] is None
    by_side = {row["theme_label"]: row for row in rows}
    assert by_side["negative"]["theme_quote"] == "the sandwich was bad."
    assert by_side["positive"]["theme_score"] > 0 > by_side["negative"]["theme_score"]


def test_verdicts_and_the_products_name_are_no_theme_and_no_left_over(models):
    texts = as_arrow(["Never again. This airline is terrible.", None, ""])
    read = read_reviews(models, "flights", texts)
    assert len(read.clauses) == 2 and not len(read.mentions)


def test_themes_keep_their_names_and_a_new_subject_is_added_and_told(models):
    later = texts_of(reviews(200, seed=2, subjects=SUBJECTS | LATER))
    after = models_of(later + TEXTS, before=models)
    record = after.stored("flights").record
    assert "Sent back, or refund wanted" in record.new_themes
    assert set(record.themes) == {*theme_names(models, "flights"), *record.new_themes}


def test_wishes_are_a_theme_apart():
    wishes = [f"I wish the blanket was {word}." for word in ("warm", "thicker", "free", "blue")] * 3
    models = models_of(TEXTS + [f"{wish} Row {n}." for n, wish in enumerate(wishes)])
    (row,) = found(models, "I wish the blanket was softer.")
    assert (row["theme"], row["theme_label"]) == ("Wanted: blanket", "neutral")


def test_with_only_given_themes_the_rest_is_other_and_keeps_its_names(models):
    only = models_of(TEXTS, [GivenTheme(name="Bags", words=["luggage"])], models, only_given=True)
    assert theme_names(only, "flights") == ["Bags", "Other"]
    (mention,) = read_reviews(only, "flights", as_arrow(["The meal was bad."])).mentions.to_pylist()
    assert mention["theme"] == "Other" and mention["detail"] in other_names(only, "flights")
    assert {mention["detail"]} == names_for(models, "The meal was bad.")


@pytest.mark.parametrize("encoder_model", [{}, {"model": "none"}])
@pytest.mark.parametrize("texts", [["ok"], ["", "!!!", "12"], ["Lost bag.", "Lost bag again."]])
def test_too_little_text_has_only_the_users_themes(texts, encoder_model):
    models = models_of(texts, [GivenTheme(name="Bags", words=["bag"])], encoder=encoder_model)
    assert theme_names(models, "flights") == ["Bags"]
    assert names_for(models, "The bag was terrible.") == {"Bags"}


def test_answers_of_a_word_or_two():
    answers = "parking|The parking|More parking|wifi|The wifi|WiFi|showers|Cleaner showers"
    answers += "|More showers|price|Lower prices|cost|Nothing|no"
    models = models_of([f"Cons:\n{answer}" for answer in answers.split("|")])
    names = [names_for(models, f"Cons:\n{word}") for word in ("parking", "wifi", "showers", "cost")]
    assert all(len(each) == 1 for each in names) and len(set().union(*names)) == 4


def test_real_problems_are_named_and_stories_are_not(lounges):
    texts, models = lounges
    names = " | ".join(top_ten(models, texts)).lower()
    assert all(word in names for word in ("food", "crowded", "dirty", "staff"))
    assert not re.search(r"lounge|flight|hour|minute|airport|class", names)
    foods = [names_for(models, f"The {food} was bad.") for food in ("food", "meal", "sandwich")]
    assert foods == [{"Poor food"}] * 3


def test_real_themes_hardly_depend_on_one_row(lounges):
    texts, models = lounges
    before, after = top_ten(models, texts), counts(models_of(texts[:-1]), texts, side=-1)
    assert sum(after[name] == pytest.approx(n, rel=0.1) for name, n in before.items()) >= 9
