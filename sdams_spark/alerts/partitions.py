"""Leaves unread the parts of an input that are too old to matter."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from urllib.parse import unquote

from pyspark.sql import functions as F

from sdams_spark.alerts.schedule import last_day, window_start
from sdams_spark.reviews.periods import next_period
from sdams_spark.reviews.readings import Reading
from sdams_spark.settings.sections import AlertPeriod

_USUAL_KEYS = ("date", "dt", "ds", "day", "month")


@dataclass
class Pruning:
    """Picks the partitions to read. With no `first` day, an input's newest partition gives it."""

    date_column: str
    period: AlertPeriod
    first: date | None
    start: date = date.min
    """Reviews of earlier days may have been left out."""

    def files(self, uris: Collection[str]) -> list[str]:
        """Without those in folders such as date=2020-01-31, or year=2020/month=1.

        That may be the day on which a review was filed, which is never before it was written.
        """
        ends = {uri: self._last_day_in(uri) for uri in uris}
        if not (days := Counter(filter(None, ends.values()))):
            return list(uris)
        start = window_start(min(self.first or _newest(days), max(days)), self.period)
        if start > min(days):
            self.start = max(self.start, start)
        return [uri for uri, end in ends.items() if end is None or end >= start]

    def rows(self, reading: Reading) -> Reading:
        """A catalog's table or a DataFrame gets a filter, by which Spark skips its partitions."""
        if reading.table.format != "table":
            return reading
        rows, first = reading.table.rows, self.first
        day = reading.column(self.date_column, "--date-column").cast("string").try_cast("date")
        if first is None:
            days = rows.where(F.year(day).between(1970, 2199)).groupBy(day).count().collect()
            first = _newest({row[0]: row[1] for row in days}) if days else None
        start = window_start(first, self.period) if first else None
        if start is None or rows.where(day >= start).isEmpty():
            return reading
        self.start = max(self.start, start)
        recent = rows.where(day.isNull() | (day >= start))
        return replace(reading, table=replace(reading.table, rows=recent))

    def _last_day_in(self, uri: str) -> date | None:
        folders = dict(re.findall(r"/([^/=]+)=([^/]+)(?=/)", unquote(uri).lower()))
        keys = (self.date_column.lower(), *_USUAL_KEYS)
        written = next((folders[key] for key in keys if len(folders.get(key, "")) > 2), None)
        if written is None and "year" in folders:
            parts = (folders["year"], folders.get("month", "12"), folders.get("day", ""))
            written = "-".join(part.zfill(2) for part in parts if part)
        with suppress(ValueError):
            if re.fullmatch(r"\d{4}-\d\d", written or ""):
                return next_period(date.fromisoformat(f"{written}-01"), "month") - timedelta(1)
            return date.fromisoformat((written or "")[:10])
        return None


def _newest(days: Mapping[date, int]) -> date:
    """The newest day less a margin, since a folder may be named for the day after its reviews."""
    return last_day(days) - timedelta(1)
