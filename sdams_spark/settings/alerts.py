"""The `[alerts]` table."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field, SecretStr, field_validator

from sdams_spark.settings.base import Section

AlertPeriod = Literal["day", "week", "month"]


class AlertsSettings(Section):
    """Which period is judged, how strictly, and who is told."""

    by: str | None = None
    date_column: str | None = None
    period: AlertPeriod = "day"
    as_of: date | None = None
    since: date | None = None
    false_alarms: float = Field(default=0.03, gt=0, le=1)
    """The most that a domain's period with nothing wrong may be likely to raise an alert."""
    max_reviews: int = Field(default=30_000, ge=100)
    """In one period of a domain. More are sampled."""
    notify: tuple[SecretStr, ...] = Field(default=(), exclude=True)
    """Never stored, since the URLs hold credentials."""
    fail_on_alert: bool = False

    @field_validator("notify", mode="before")
    @classmethod
    def _one_or_more(cls, urls: Any) -> Any:
        return [urls] if isinstance(urls, str) else urls

    @field_validator("as_of", "since", mode="before")
    @classmethod
    def _as_day(cls, given: Any) -> Any:
        """A scheduler's timestamp stands for its day."""
        try:
            return given and datetime.fromisoformat(str(given)).date()
        except ValueError:
            raise ValueError(f"write '{given}' as a date such as 2026-01-31") from None
