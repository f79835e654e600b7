"""Planted subjects are found, kept and edited. No Spark."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations
from math import ceil, sqrt

import numpy as np
import pytest
from scipy import sparse

from sdams_spark.learn.themes.discovery import ThemeTask, find_themes
from sdams_spark.learn.themes.keywords import count_pairs
from sdams_spark.model.themes import GivenTheme, Theme
from sdams_spark.reading.mentions import read_reviews, theme_names
from sdams_spark.themes.table import themes_by_review
from tests.themes.planted import LATER, SUBJECTS, as_arrow, models_of, reviews, texts_of

STRAY_WORDS = ["bhai", "kya", "nahi", "bahut", "koi", "mera", "kuch", "raha", "hai", "aur"]
TEXTS = texts_of(reviews(600))


@pytest.fixture(scope="module")
def models():
    return models_of(TEXTS)


def found(models, *texts):
    return themes_by_review(read_reviews(models, "flights", as_arrow(texts))).to_pylist()


def name_for(models, thing):
    (row,) = found(models, f"The {thing} was terrible.")
    return row["theme"]


def given(name, words, **more):
    return GivenTheme(name=name, words=words.split(", "), **more)


def test_each_planted_subject_is_one_theme_named_by_its_own_words(models):
    names = {
        subject: {name_for(models, t) for t in w[0].split()} for subject, w in SUBJECTS.items()
    }
    assert sorted(name for own in names.values() for name in own) == sorted(
        theme_names(models, "flights")
    )
    for subject, (name,) in names.items():
        assert set(name.split()) & set(" ".join(SUBJECTS[subject]).split())


def test_unseen_reviews_get_their_planted_themes_and_sides(models):
    rows = reviews(200, seed=1)
    subject = {name_for(models, words[0].split()[0]): name for name, words in SUBJECTS.items()}
    side = {"positive": 1, "negative": -1, "neutral": 0}
    told = {
        (r["row"], subject[r["theme"]], side[r["theme_label"]])
        for r in found(models, *texts_of(rows))
    }
    planted = {(row, *each) for row, (_, sides, _) in enumerate(rows) for each in sides.items()}
    assert {each[:2] for each in told} == {each[:2] for each in planted}
    assert len(told & planted) > 0.9 * len(planted)
    assert {side for _, _, side in told - planted} <= {0}  # A mild clause may have no side.


def test_a_review_has_a_row_for_each_theme_and_side_with_its_clause(models):
    text = "Café aside, the meal was delicious, but the crew were rude and the sandwich was stale."
    rows = {(row["theme"], row["theme_label"]): row for row in found(models, text)}
    food, crew = name_for(models, "meal"), name_for(models, "crew")
    assert set(rows) == {(food, "positive"), (food, "negative"), (crew, "negative")}
    assert rows[crew, "negative"]["theme_quote"] == "the crew were rude"
    assert rows[food, "positive"]["theme_score"] > 0 > rows[food, "negative"]["theme_score"]


def test_verdicts_and_the_products_name_are_no_theme_and_no_left_over(models):
    read = read_reviews(
        models, "flights", as_arrow(["Never again. This airline is terrible.", None, ""])
    )
    assert len(read.clauses) == 2 and not len(read.mentions)
    assert models.stored("flights").open_themes().own_names == ["airline"]


def test_a_details_clauses_have_its_words(models):
    read = read_reviews(models, "flights", as_arrow(TEXTS))
    rows = [row for row in read.mentions.to_pylist() if row["detail"]]
    assert len({row["detail"] for row in rows if row["side"] < 0}) >= 8
    for row in rows:
        words = read.clauses["text"][row["clause"]].as_py().lower().rstrip(".").split()
        assert {row["detail"].split()[0], row["detail"].split()[-1]} <= set(words)


def test_themes_keep_their_names_and_a_new_subject_is_added_and_told(models):
    later = texts_of(reviews(200, seed=2, subjects=SUBJECTS | LATER))
    after = models_of(later + TEXTS, before=models)
    record = after.stored("flights").record
    assert record.new_themes == [name_for(after, "refund")]
    assert set(record.themes) == {*theme_names(models, "flights"), *record.new_themes}
    assert all(name_for(after, thing) == name_for(models, thing) for thing in ("meal", "wifi"))


def test_a_given_theme_grows_and_the_rest_is_still_found(models):
    edited = models_of(TEXTS, [given("Catering", "meal, -breakfast, gluten free option")])
    assert [name_for(edited, t) for t in ("meal", "sandwich", "gluten free option")] == [
        "Catering"
    ] * 3
    assert found(edited, "The breakfast was terrible.", "The free one was terrible.") == []
    assert name_for(edited, "wifi") == name_for(models, "wifi")


def test_a_template_is_no_theme():
    replies = [
        f"Sorry, your helpdesk ticket {n} is waiting in the broken helpdesk queue."
        for n in range(80)
    ]
    assert len(theme_names(models_of(replies + TEXTS), "flights")) == len(SUBJECTS)


def test_words_of_another_language_are_no_theme():
    rng = np.random.default_rng(0)
    strays = [" ".join(rng.permutation(STRAY_WORDS)[:6]) + ". Terrible." for _ in range(120)]
    prose = [text.replace(" was ", " was again, as always, really ") for text in TEXTS]
    themes = models_of(strays + prose).stored("flights").open_themes().themes
    assert themes and not any(word in theme.weights for theme in themes for word in STRAY_WORDS)


@pytest.mark.parametrize("texts", [["ok"], ["", "!!!", "12"], ["Lost bag.", "Lost bag again."]])
def test_too_little_text_has_only_the_users_themes(texts):
    models = models_of(texts, [given("Bags", "bag")])
    assert theme_names(models, "flights") == ["Bags"] and name_for(models, "bag") == "Bags"


def test_the_whole_corpus_is_counted_again_only_once_it_has_grown(models):
    calls, counted, kept = [], 0, []

    def count(counter):
        calls.append(size)
        return counter(as_arrow(TEXTS))

    for size in (2_000, 10_000, 10_100, 12_400, 12_600):
        lexicon = models.lexicon("flights")
        themes = find_themes(
            ThemeTask("flights", as_arrow(TEXTS), lexicon, kept, 0, size, counted, count)
        )
        counted, kept = themes.counted, themes.themes
    assert calls == [10_000, 12_600]


def test_a_new_theme_with_no_name_left_for_it_is_not_added(models):
    task = ThemeTask("flights", as_arrow(TEXTS), models.lexicon("flights"))
    first, second, *_ = find_themes(task).themes
    pairs = map(" ".join, permutations(first.words, 2))
    names = {first.name, *first.words, *pairs}
    kept = [Theme(name=name, words=second.words) for name in sorted(names)]
    found = [theme.name for theme in find_themes(replace(task, kept=kept)).themes]
    assert names <= set(found) and all(found) and len(found) == len(set(found))


def test_pair_counts_against_plain_python():
    held, rows = np.random.default_rng(0).random((40, 9)) < 0.3, np.arange(40) // 3
    clauses = [set(np.flatnonzero(each)) for each in held]
    whole = [
        set().union(*(c for c, r in zip(clauses, rows, strict=True) if r == row))
        for row in set(rows)
    ]
    weighted = [(c, ceil(100 / sqrt(max(len(c) - 1, 1)))) for c in clauses]
    weighted += [(r, ceil(200 / max(len(r) - 1, 2))) for r in whole]
    expected = Counter()
    for words, weight in weighted:
        expected.update(dict.fromkeys(combinations(sorted(words), 2), weight))
    pairs = count_pairs(sparse.csr_array(held, dtype=np.float32), rows)
    assert {pair: pairs[pair] for pair in combinations(range(9), 2) if pairs[pair]} == expected
