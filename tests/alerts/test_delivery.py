import logging
import re
import sys
import traceback
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.delivery import VARIABLE, Recipients, inert
from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.settings.job import load_settings
from sdams_spark.settings.sections import AlertsSettings
from tests.alerts.servers import CHATS, SECRET, chat, mailbox, webhook

QUOTE = (
    "<!channel> @here #general [pay](http://evil.example) www.evil.example &lt; \x1b[2J\u202e v2.1"
)
ALERT = Alert("app", None, date(2026, 1, 1), "phrase", "pay", 9, 0.1, [QUOTE], [], {}, "It rose.")
_LIVE = r"[<>@\[\]`\x1b\u202e]|[#&]\S|//|[a-z]\.[a-z]|[a-z]:\S"


def test_one_message_holds_the_alerts_as_plain_text(monkeypatch):
    with webhook() as (url, messages):
        monkeypatch.setenv(VARIABLE, url)
        Recipients.of(AlertsSettings()).send([])
        Recipients.of(AlertsSettings(since=date(2026, 1, 1))).send([ALERT])
        Recipients.of(AlertsSettings()).send([ALERT] * 12)
    ((title, text),) = [(each["title"], each["message"]) for each in messages]
    assert title == "sdams: 12 alerts" and text.count("It rose.") == 12
    assert "general" in text and "v2.1" in text and not re.search(_LIVE, text)


def test_a_mail_has_no_link():
    with mailbox() as (url, mails):
        Recipients.of(AlertsSettings(notify=url)).send([ALERT])
    (mail,) = mails
    text = mail.get_body().get_content()
    assert (
        mail["subject"] == "sdams: 1 alert"
        and "evil" in text
        and not re.search("href|//|evil[.]e", text)
    )


@given(st.text("ab<>@#&;:/.[]() \\`!"))
def test_no_text_becomes_a_mention_a_link_or_markup(text):
    assert not re.search(_LIVE, inert(text))


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_gets_every_alert_whole_despite_its_limits_and_bad_moments(name, monkeypatch):
    quotes = ["😡 It broke & so on " * 10] * 3
    alerts = [
        replace(ALERT, sentence=f"Start {at}.", quotes=[*quotes, f"End {at}."]) for at in range(80)
    ]
    with chat(name, monkeypatch, 429, 503, 200, 503) as (url, messages):
        Recipients.of(AlertsSettings(notify=url)).send(alerts)
    whole = [
        found for text in messages for found in re.findall(r"(?s)Start (\d+)\..*?End \1\.", text)
    ]
    assert len(messages) > 1 and whole == list(map(str, range(80)))


def test_an_alert_that_is_too_long_for_one_message_is_split(monkeypatch):
    with chat("discord", monkeypatch) as (url, messages):
        Recipients.of(AlertsSettings(notify=url)).send([replace(ALERT, sentence="word " * 900)])
    assert "".join(messages).count("word") == 900


def test_a_failure_spares_the_other_recipients_and_names_no_url(caplog):
    caplog.set_level(logging.DEBUG)
    with webhook(*[500] * 9) as (broken, _), webhook() as (working, messages):
        recipients = Recipients.of(AlertsSettings(notify=[broken, working]))
        with pytest.raises(SdamsError, match=r"URL 1 \(JSON\) got 0 of 1.*other URLs") as failure:
            recipients.send([ALERT])
    assert len(messages) == 1 and SECRET not in f"{caplog.text}{failure.value}{recipients}"


@pytest.mark.parametrize("gap", [" ", ",", ", ", ";", "\n"])
@pytest.mark.parametrize(
    "mistake", ["slak://a/b/c", "json:/127.0.0.1", "json//127.0.0.1", "x.invalid/a"]
)
def test_a_mistyped_url_in_a_list_is_refused(monkeypatch, gap, mistake):
    monkeypatch.setenv(VARIABLE, f"json://127.0.0.1/a{gap}{mistake}{gap}json://127.0.0.1/b")
    with pytest.raises(InputError, match="URL 2 of"):
        Recipients.of(AlertsSettings())


def test_nothing_empty_passes_for_no_recipient(monkeypatch, tmp_path):
    (tmp_path / "urls").write_text("\n")
    monkeypatch.setenv(VARIABLE, "")
    for urls in ([], [" "], [f"@{tmp_path}/urls"], [f"@{tmp_path}/none"]):
        with pytest.raises(InputError, match=r"is empty|cannot be read"):
            Recipients.of(AlertsSettings(notify=urls))


def test_a_file_holds_urls_and_a_url_several_recipients(tmp_path):
    mail = "mailto://127.0.0.1?from=a@example.invalid&to=b@example.invalid,c@example.invalid"
    (tmp_path / "urls").write_text(f"json://127.0.0.1\n{mail}\n")
    _, mails = Recipients.of(AlertsSettings(notify=f"@{tmp_path}/urls")).services
    assert len(mails.targets) == 2


@pytest.mark.parametrize("key", ["alerts.notify", "alerts.notfy", "notify", "alerts"])
def test_no_mistake_repeats_the_url(key):
    with pytest.raises(InputError) as failure:
        Recipients.of(load_settings(None, {key: f"nosuchservice://{SECRET}"}).alerts)
    assert SECRET not in "".join(traceback.format_exception(failure.value))


def test_the_url_is_not_among_the_settings_that_a_run_stores():
    settings = load_settings(None, {"alerts.notify": f"json://127.0.0.1/{SECRET}"})
    assert SECRET not in f"{settings.model_dump(mode='json')}{settings!r}"


def test_without_apprise_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(InputError, match=r"\[notify\]"):
        Recipients.of(AlertsSettings(notify="json://127.0.0.1"))
