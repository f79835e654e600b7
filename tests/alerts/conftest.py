import pytest

from sdams_spark.alerts.delivery import VARIABLE


@pytest.fixture(autouse=True)
def no_recipient_of_the_developers(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)


@pytest.fixture(autouse=True)
def no_pause_between_messages(monkeypatch):
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
