import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sdams_spark.reading.mentions import read_reviews
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.sections import ScoreSettings
from sdams_spark.themes.model import Theme, ThemeList
from tests.alerts.days import CAPTCHA, SIREN, day, history, judge_of, ordinary, saying
from tests.helpers import open_store


@pytest.fixture(scope="module")
def models(trained):
    store = open_store(trained)
    return RunModels.load(store, store.manifest(), ScoreSettings())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def last_alerts(models, rows, **settings):
    judge = judge_of(models, rows, **settings)
    return judge.alerts(max(judge.schedule.volumes))


def test_words_that_the_model_lacks_make_one_alert_with_its_count_and_quotes(models, rng):
    planted = saying(rng, 20, 16)
    (alert,) = last_alerts(models, history(rng) + planted)
    assert (alert.kind, alert.group, alert.period, alert.reviews) == ("phrase", None, day(20), 16)
    assert alert.subject.startswith("captcha") and alert.expected < 1 and len(alert.quotes) == 3
    assert all(any(quote in text for *_, text in planted) for quote in alert.quotes)


def test_two_incidents_at_once_are_told_apart_each_in_its_place(models, rng):
    rows = history(rng) + saying(rng, 20, 24) + saying(rng, 20, 12, SIREN, ["York"])
    told = [(each.subject[:5], each.group, each.reviews) for each in last_alerts(models, rows)]
    assert told == [("captc", None, 24), ("siren", "York", 12)]


def test_a_wide_incident_names_the_groups_that_have_most_of_it(models, rng):
    groups = [f"shop {at}" for at in range(12)]
    rows = history(rng, groups=groups) + saying(rng, 20, 30, groups=groups[:2])
    (alert,) = last_alerts(models, rows)
    assert (alert.group, alert.where) == (None, {"shop 0": 15, "shop 1": 15})


def test_a_new_group_is_held_against_the_others(models, rng):
    rows = history(rng) + ordinary(rng, 20, 20, groups=["v2"]) + saying(rng, 20, 10, groups=["v2"])
    assert [each.group for each in last_alerts(models, rows)] == ["v2"]


def test_a_fall_in_the_share_is_one_alert_and_a_rise_none(models, rng):
    before = history(rng, 20, count=200)
    (alert,) = last_alerts(models, before + ordinary(rng, 20, 200, negative=0.55))
    assert (alert.kind, alert.subject) == ("share", "positive share")
    assert alert.reviews == pytest.approx(110, abs=15) and alert.expected == pytest.approx(
        50, abs=9
    )
    assert last_alerts(models, before + ordinary(rng, 20, 200, negative=0.02)) == []


def test_more_complaints_about_a_theme_are_told_as_that_theme(models, rng):
    words, stored = ["lid", "cover", "cap", "top"], models.stored("kitchen")
    lids = Theme(name="Lids", words=words, weights=dict.fromkeys(words, 1))
    themes = ThemeList(language="en", version=stored.record.features_version, themes=[lids])
    models = replace(models, by_domain={"kitchen": stored.with_themes(themes)})
    complaints = [f"The {word} is terrible" for word in words]
    rows = history(rng) + [row for at in range(20) for row in saying(rng, at, 8, complaints)]
    (alert,) = last_alerts(models, rows + saying(rng, 20, 40, complaints))
    assert (alert.kind, alert.subject, alert.reviews) == ("theme", "Lids", 40)
    assert alert.expected == pytest.approx(10, abs=2) and "terrible" in alert.quotes[0]


def test_a_problem_is_told_when_it_starts_when_much_worse_and_when_it_returns(models, rng):
    sizes = dict.fromkeys(range(10, 22), 14) | {13: 60, 14: 60, 36: 40}
    rows = history(rng, 37) + [row for at, n in sizes.items() for row in saying(rng, at, n)]
    judge = judge_of(models, rows)
    assert [at for at in range(8, 37) if judge.alerts(day(at))] == [10, 13, 36]
    alone = judge_of(models, [row for row in rows if row[0] <= day(13)])
    assert alone.alerts(day(13)) == judge.alerts(day(13))


def test_a_day_too_weak_to_be_told_does_not_hide_the_fall_after_it(models, rng):
    rows = []
    for number, negative in enumerate([75] * 28 + [100] + [165] * 5):
        rows += ordinary(rng, number, negative, 1) + ordinary(rng, number, 300 - negative, 0)
    judge = judge_of(models, rows)
    told = [(at, each.kind, each.reviews) for at in range(27, 34) for each in judge.alerts(day(at))]
    assert told == [(29, "share", 165)]
    (note,) = judge.ongoing(day(30))
    assert "after the alert for 3 February 2026" in note


def test_a_slow_climb_is_told_again_at_twice_what_was_told(models, rng):
    sizes = {20: 20, 21: 34, 22: 34, 23: 34, 24: 60}
    rows = [row for at in range(25) for row in ordinary(rng, at, 400 - sizes.get(at, 0))]
    judge = judge_of(models, rows + [row for at, n in sizes.items() for row in saying(rng, at, n)])
    assert [at for at in sizes if judge.alerts(day(at))] == [20, 24]


def test_a_problem_told_in_one_group_is_told_again_when_it_moves_to_another(models, rng):
    rows = (
        history(rng) + saying(rng, 19, 14, groups=["York"]) + saying(rng, 20, 14, groups=["Hull"])
    )
    assert [each.group for each in last_alerts(models, rows)] == ["Hull"]


@pytest.mark.parametrize(("good", "bad"), [("👍", "😡"), ("5 stars", "1 star"), ("Great", "Awful")])
def test_short_texts_are_nobodys_copies(models, good, bad):
    rows = [(day(at), "", text) for at in range(20) for text in [good] * 90 + [bad] * 10]
    rows += [(day(20), "", text) for text in [good] * 40 + [bad] * 60]
    window = judge_of(models, rows)._window(day(20))
    assert window.weights.tolist() == [1] * len(rows)
    if read_reviews(models, "kitchen", pa.array([good, bad])).labels.tolist() == [1, -1]:
        assert [each.reviews for each in last_alerts(models, rows)] == [60]


def test_an_alert_counts_every_review_that_is_read_as_negative(models, rng):
    late = "It is the thing. " * 130 + "This is terrible. Awful, horrible and useless."
    today = ordinary(rng, 20, 200, 0.6) * 2 + [(day(20), "York", late)]
    (alert,) = last_alerts(models, history(rng, 20, count=200) + today)
    labels = read_reviews(models, "kitchen", pa.array([text for *_, text in today])).labels
    assert labels[-1] == -1 and alert.reviews == (labels < 0).sum()
    assert alert.expected == pytest.approx(100, abs=15)


@pytest.mark.parametrize("is_shown", [False, True])
def test_personal_details_are_never_a_subject_and_are_masked_in_quotes(models, rng, is_shown):
    details = ("Mr Gregory Hutchinson", "4111 1111 1111 1111", "greg.h@example.com")
    wording = [f"{each}, said {details[0]} to {details[2]} about {details[1]}" for each in CAPTCHA]
    rows = history(rng) + saying(rng, 20, 40, CAPTCHA) + saying(rng, 20, 24, wording)
    judge = judge_of(models, rows, masks=not is_shown)
    alerts = judge.alerts(day(20))
    assert alerts and not re.search("greg|hutch|111|example", str([e.sentence for e in alerts]))
    rows = history(rng) + saying(rng, 20, 24, [f"{each} for {details[1]}" for each in CAPTCHA])
    (alert,) = judge_of(models, rows, masks=not is_shown).alerts(day(20))
    assert all((details[1] if is_shown else "[card]") in quote for quote in alert.quotes)


@pytest.mark.parametrize(
    "stamp",
    [
        "\nDate of experience: {:%B %d, %Y}",
        "\nReviewed on {:%d %b %Y}",
        " {:%Y-%m-%d}",
        " on {:%A}",
    ],
)
def test_dates_and_their_stamps_are_never_a_subject(models, rng, stamp):
    today = [(on, group, text + stamp.format(on)) for on, group, text in ordinary(rng, 20)]
    assert last_alerts(models, history(rng, 20) + today) == []


def spam(text):
    return lambda rng: [
        (day(20), "York", text.format(at, chr(97 + at % 26) + "ax" + chr(97 + at // 26)))
        for at in range(60)
    ]


@pytest.mark.parametrize(
    "more",
    [
        spam("Awful scam, claim your bitcoin while you can"),
        spam("Awful scam, claim {} bitcoin while you still can"),
        spam("Awful scam, claim your bitcoin jackpot from agent {1} through telegram tonight"),
        lambda rng: ordinary(rng, 20, 1500),
        lambda rng: ordinary(rng, 20, 60) * 5,
        lambda rng: saying(rng, 20, 30, ["Love the excellent stickers", "The stickers are great"]),
    ],
    ids=["copies", "numbered", "template", "volume", "exported again", "praise"],
)
def test_it_is_quiet_about(models, rng, more):
    assert last_alerts(models, history(rng) + more(rng)) == []


def test_what_every_weekend_brings_is_told_only_on_a_weekday(models, rng):
    rows = history(rng, 34) + [
        row for at in range(34) if at % 7 == 5 for row in saying(rng, at, 25)
    ]
    judge = judge_of(models, rows + saying(rng, 31, 25))
    assert [at for at in (26, 31, 33) if judge.alerts(day(at))] == [31]


def test_a_group_that_grows_brings_its_usual_complaints_and_no_alert(models, rng):
    rows = history(rng)
    for number, count in enumerate([10] * 20 + [150]):
        rows += saying(rng, number, count // 2, CAPTCHA, ["web"])
        rows += ordinary(rng, number, count // 2, negative=0.9, groups=["web"])
    assert last_alerts(models, rows) == []


def test_an_unfinished_week_is_judged_by_its_rates(models, rng):
    rows = history(rng, 37, count=40)
    assert last_alerts(models, rows, period="week") == []
    (alert,) = last_alerts(models, rows + saying(rng, 36, 10), period="week")
    assert alert.period == day(35) and "the week of 9 February 2026" in alert.sentence


def test_the_setting_trades_misses_against_false_alarms(models, rng):
    rows = history(rng) + saying(rng, 20, 6)
    assert [len(last_alerts(models, rows, false_alarms=each)) for each in (1e-6, 0.5)] == [0, 1]


def test_a_first_day_of_a_few_reviews_makes_no_spike_of_the_second(models, rng):
    rows = ordinary(rng, 0, 4, negative=0) + ordinary(rng, 1, 600, 0.7) + ordinary(rng, 2, 600, 0.7)
    assert last_alerts(models, rows) == []
