import pytest

from sdams_spark.alerts.delivery import VARIABLE


@pytest.fixture(autouse=True)
def no_recipient_of_the_developers(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
