import logging
import re
import sys
import traceback
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.alerts.alert import Alert
from sdams_spark.alerts.delivery import VARIABLE, Recipients, inert
from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.settings.alerts import AlertsSettings
from sdams_spark.settings.job import load_settings
from tests.alerts.servers import SECRET, mailbox, webhook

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
    assert title == "sdams: 12 alerts" and text.count("It rose.") == 10 and "2 more" in text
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


def test_a_failure_spares_the_other_recipients_and_names_no_url(caplog):
    caplog.set_level(logging.DEBUG)
    with webhook(500) as (broken, _), webhook() as (working, messages):
        recipients = Recipients.of(AlertsSettings(notify=[broken, working]))
        with pytest.raises(SdamsError, match="URL 1 of") as failure:
            recipients.send([ALERT])
    assert len(messages) == 1 and SECRET not in f"{caplog.text}{failure.value}{recipients}"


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
