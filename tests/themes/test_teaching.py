"""The user's names, words, coded rows and marks teach the themes. No Spark."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from sdams_spark.common.errors import InputError
from sdams_spark.reading.mentions import read_reviews
from sdams_spark.settings.sections import EncoderSettings
from sdams_spark.text.keys import review_ids
from sdams_spark.themes.accuracy import CodedSample, estimate_share
from sdams_spark.themes.coded_rows import CodedRow
from sdams_spark.themes.encoder import encoder_for
from sdams_spark.themes.model import GivenTheme, Verdict
from sdams_spark.themes.word_lists import fit_word_lists
from tests.themes.planted import as_arrow, counts, models_of, reviews, texts_of

ROWS = reviews(400)
TEXTS = texts_of(ROWS)
NO_ENCODER = {"model": "none"}


def coded(text, **fields):
    return CodedRow(
        id=review_ids(as_arrow([text]))[0].as_py(), text=text, domain="flights", **fields
    )


def has(models, text, name):
    return counts(models, [text])[name] == 1


@pytest.fixture(scope="module")
def worded():
    words = {
        "Pests": "cockroach",
        "Help desk": "IT",
        "Access": "mobility",
        "Network": "Wi Fi",
        "System": "iOS18",
        "Accounts": "login, cannot",
        "Catering": "meal, -breakfast, gluten free option",
    }
    given = [GivenTheme(name=name, words=each.split(", ")) for name, each in words.items()]
    return models_of([*TEXTS, "There were cockroaches under the seat."], given)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Pests", "I saw a cockroach.", True),
        ("Pests", "Cockroaches everywhere.", True),
        ("Pests", "The seat was terrible.", False),
        ("Help desk", "The IT people are slow.", True),
        ("Help desk", "I hate it.", False),
        ("Help desk", "I HATE IT", False),
        ("Access", "No thought for mobility.", True),
        ("Access", "The mobile was terrible.", False),
        ("Network", "No wifi today.", True),
        ("Network", "No Wi-Fi today.", True),
        ("System", "Bad since iOS 18.", True),
        ("System", "Bad since ios18.", True),
        ("Accounts", "I cannot believe the queue.", False),
        ("Accounts", "Logins fail.", True),
        ("Catering", "No gluten free options.", True),
        ("Catering", "The free one was terrible.", False),
        ("Catering", "The breakfast meal was terrible.", False),
    ],
)
def test_a_users_words_mean_what_they_say(worded, name, text, expected):
    assert has(worded, text, name) == expected


def test_a_rare_theme_stays_rare_and_the_users_themes_come_first(worded):
    assert counts(worded, TEXTS)["Pests"] == 0
    assert list(counts(worded, ["The meal was stale."])) == ["Catering"]


def test_a_name_is_enough(encoder):
    models = models_of(TEXTS, [GivenTheme(name="Luggage"), GivenTheme(name="Food")])
    assert has(models, "The suitcase was lost.", "Luggage")
    assert has(models, "The sandwich was stale.", "Food")
    assert not has(models, "The wifi was slow.", "Food")


@pytest.mark.parametrize("settings", [{}, NO_ENCODER])
def test_coded_rows_teach_themes_whose_names_say_nothing(settings):
    rows = [
        coded(text, themes=[f"Code {len(s)}{s[0]}" for s in sides]) for text, sides, _ in ROWS[:100]
    ]
    unseen = reviews(200, seed=1)
    found = counts(models_of(TEXTS, coded=rows, encoder=settings), texts_of(unseen))
    assert found["Code 4b"] == pytest.approx(sum("bags" in sides for _, sides, _ in unseen), abs=3)


def test_no_row_judges_a_model_that_it_taught():
    """Codes that are pure noise can be learned by heart, but not predicted."""
    rng = np.random.default_rng(0)
    texts = [
        f"{text} Zq{'abcdefghij'[n % 10]}{'klmnopqrst'[n // 10]}."
        for n, text in enumerate(TEXTS[:100])
    ]
    rows = [coded(text, themes=["Noise"] * (rng.random() < 0.3), drawn="random") for text in texts]
    models = models_of(texts, coded=rows, encoder=NO_ENCODER)
    taught = counts(models, [row.text for row in rows if row.themes])["Noise"]
    accuracy = CodedSample.of(models.theme_lists("flights")).theme("Noise", 0.3)
    assert (
        taught > 0.8 * accuracy.coded and accuracy.precision < 0.5 and accuracy.weakness == "weak"
    )


@pytest.mark.parametrize(("count", "precision"), [(9, np.nan), (10, 0.25)])
def test_a_theme_that_is_too_rare_to_quote_gets_no_precision(count, precision):
    verdicts = [
        Verdict(id=str(n), coded=["Pests"] * (n < count), predicted=["Pests"] * (n % 25 == 0))
        for n in range(100)
    ]
    accuracy = CodedSample(verdicts, [], {"Pests": ["Pests"]}, None, 1000).theme("Pests", 0.04)
    np.testing.assert_equal((accuracy.precision, accuracy.recall), (precision, 1 / count))


def test_coded_complaints_and_labels_teach_sides_and_labels():
    hot, cold = "The cabin was toasty on flight {}.", "The cabin was breezy on flight {}."
    rows = [
        coded(text.format(n), themes=["Air"], complaints=["Air"] * is_bad, label=1 - 2 * is_bad)
        for text, is_bad in ((hot, True), (cold, False))
        for n in range(30)
    ]
    plain = TEXTS + [row.text for row in rows]
    read = read_reviews(
        models_of(plain, coded=rows), "flights", as_arrow([hot.format(99), cold.format(99)])
    )
    assert read.labels.tolist() == [-1, 1]
    assert (read.mentions["side"].to_numpy() < 0).tolist() == [True, False]


def test_marks_are_obeyed_for_found_and_given_themes():
    given = [GivenTheme(name="Bags", words=["luggage"])]
    before = models_of(TEXTS, given)
    wrong, missed = "The luggage was lost. The meal was bad.", "It never came round the belt."
    (food,) = set(counts(before, [wrong])) - {"Bags"}
    marks = [
        coded(wrong, themes=[], not_themes=["Bags", food], drawn="mark"),
        coded(missed, themes=["Bags"], drawn="mark"),
    ]
    after = models_of(TEXTS, given, before, coded=marks)
    assert not counts(after, [wrong]) and has(after, missed, "Bags")
    assert has(after, "The luggage was lost.", "Bags") and has(after, "The meal was bad.", food)


def test_on_real_feedback_rows_beat_names_and_the_stated_accuracy_holds(real_data, encoder):
    tv = pd.read_parquet(real_data / "coded.parquet").query("set == 'bluetooth'")
    learnt, tested = tv[:800], tv[800:]
    given = [GivenTheme(name=name) for name in tv["themes"].explode().dropna().unique()]
    rows = [
        coded(text, themes=list(themes), drawn="random")
        for text, themes in learnt[["text", "themes"]].values[:300]
    ]

    def f1(models):
        mentions = read_reviews(models, "flights", as_arrow(tested["text"])).mentions.to_pylist()
        ours = {(m["row"], m["theme"]) for m in mentions if m["theme"] in [g.name for g in given]}
        theirs = {(row, name) for row, names in enumerate(tested["themes"]) for name in names}
        return 2 * len(ours & theirs) / (len(ours) + len(theirs))

    named = models_of(learnt["text"].tolist(), given)
    taught = models_of(learnt["text"].tolist(), given, named, coded=rows)
    verdicts = taught.theme_lists("flights")[0].verdicts
    right = sum(len(set(each.coded) & set(each.predicted)) for each in verdicts)
    stated = 2 * right / sum(len(each.coded) + len(each.predicted) for each in verdicts)
    assert f1(taught) > max(f1(named) + 0.05, 0.55) and stated == pytest.approx(
        f1(taught), abs=0.08
    )


@pytest.mark.parametrize(("share", "error"), [(0.03, 0.02), (0.2, 0.1), (0.5, 0.3), (0.2, 0.5)])
def test_the_range_holds_the_truth_and_a_good_model_narrows_it(share, error):
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < share
    model = truth ^ (rng.random(len(truth)) < error)
    samples = rng.integers(len(truth), size=(500, 300))
    _, low, high = np.transpose([estimate_share(truth[s], model[s], model.mean()) for s in samples])
    assert np.mean((low <= truth.mean()) & (truth.mean() <= high)) > 0.925
    plain = 2 * 1.96 * np.sqrt(share * (1 - share) / 300)
    assert np.mean(high - low) < plain * (0.85 if error == 0.1 else 1.1)


def test_the_word_lists_agree_with_a_second_solver():
    rng = np.random.default_rng(0)
    held, vectors = (
        (rng.random((200, 12)) < 0.3).astype("f4"),
        rng.normal(size=(12, 3)).astype("f4"),
    )
    targets = held @ rng.normal(size=12) + rng.normal(size=200) > 0
    weights, intercept = fit_word_lists(
        sparse.csr_array(held), vectors, targets[:, None], penalty=1
    )
    theirs = LogisticRegression(tol=1e-8).fit(np.c_[held, held @ vectors], targets)
    expected = theirs.coef_[0, :12] + vectors @ theirs.coef_[0, 12:]
    np.testing.assert_allclose(
        [*weights[:, 0], *intercept], [*expected, *theirs.intercept_], atol=0.02
    )


def test_a_named_encoder_that_is_missing_is_an_error_and_the_default_knows_only_english(tmp_path):
    assert encoder_for("de", EncoderSettings()) is None
    with pytest.raises(InputError, match="sdams download"):
        encoder_for("de", EncoderSettings(model=str(tmp_path)))


def test_a_theme_that_real_reviews_hardly_have_stays_rare(real_data, encoder):
    texts = pd.read_csv(real_data / "formats/skytrax-seat.csv")["content"][:400].tolist()
    texts.append("There was a cockroach under my seat.")
    given = [GivenTheme(name="Pests", words=["cockroach"]), GivenTheme(name="Parking")]
    found = counts(models_of(texts, given), texts)
    assert 1 <= found["Pests"] <= 3 and found["Parking"] <= 4
