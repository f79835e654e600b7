from dataclasses import replace

import numpy as np
import pytest

from sdams_spark.model.themes import Theme, ThemeList
from sdams_spark.serving.run_models import RunModels
from sdams_spark.settings.score import ScoreSettings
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


def spam(text):
    return lambda rng: [
        (day(20), "York", text.format(at, chr(97 + at % 26) + "ax" + chr(97 + at // 26)))
        for at in range(60)
    ]


@pytest.mark.parametrize(
    "more",
    [
        spam("Awful scam, claim your bitcoin"),
        spam("Awful scam, claim {} bitcoin"),
        spam("Awful scam, claim your bitcoin jackpot from agent {1} through telegram tonight"),
        lambda rng: ordinary(rng, 20, 1500),
        lambda rng: ordinary(rng, 20, 60) * 5,
        lambda rng: saying(rng, 20, 30, ["Love the excellent stickers", "The stickers are great"]),
    ],
    ids=["copies", "numbered", "template", "volume", "exported again", "praise"],
)
def test_it_is_quiet_about(models, rng, more):
    assert last_alerts(models, history(rng) + more(rng)) == []


def test_what_every_weekend_brings_is_news_only_on_a_weekday(models, rng):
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
