from datetime import UTC, date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyspark.sql import functions as F

from sdams_spark.common.errors import InputError
from sdams_spark.reviews.dates import candidates, read_dates

DAYS = st.dates(date(1990, 1, 1), date(2060, 1, 1))
CLEAR = (
    "%Y-%m-%d|%Y/%m/%d %H:%M|%Y-%m-%dT%H:%M:%S.%fZ|%Y-%m-%dT%H:%M:%S-08:00|%Y-%m-%d %H:%M:%S +0530|"
    "%Y%m%d|%Y%m%dT%H%M%SZ|%d %b %Y|%d-%b-%y|%B %d, %Y at %I:%M %p|%a %b %d %H:%M:%S +0000 %Y|"
    "%a, %d %b %Y %H:%M:%S GMT|%Y年%m月%d日|Reviewed in Canada on %B %d, %Y|%Y-%m-%d %H:%M:%S UTC"
)


@given(DAYS, st.times())
def test_every_clear_spelling_gives_the_day(day, clock):
    moment = datetime.combine(day, clock.replace(microsecond=0), UTC)
    seconds = int(moment.timestamp())
    spellings = [moment.strftime(pattern) for pattern in CLEAR.split("|")]
    spellings += [seconds, float(seconds), seconds * 1000, (day - date(1899, 12, 30)).days + 0.5]
    for spelling in spellings:
        assert candidates(str(spelling)) == (day, day), spelling


@given(DAYS, st.sampled_from(["{}/{}/%Y", "{}.{}.%y", "{}-{}-%Y %I:%M:%S %p", "{} {}, %Y"]))
def test_either_order_is_a_candidate(day, pattern):
    moment = datetime.combine(day, time(13, 5))
    assert candidates(moment.strftime(pattern.format(day.day, day.month))).day_first == day
    assert candidates(moment.strftime(pattern.format("%m", "%d"))).month_first == day


@pytest.mark.parametrize(
    "value",
    ["1st March 2026", "1. März 2026", "1 de marzo de 2026", "Mar 2026", "2026-03", "03/2026"],
)
def test_names_and_whole_months(value):
    assert candidates(value) == (date(2026, 3, 1),) * 2


@pytest.mark.parametrize(
    "value",
    [
        None,
        "",
        "soon",
        "5",
        "2026",
        "0",
        "1970-01-01",
        "2026-02-30",
        "13/13/2026",
        "3 days ago",
        "10:30",
        "May 5",
    ],
)
def test_what_is_no_date_is_never_guessed(value):
    assert candidates(value) == (None, None)


@given(st.text("0123456789 -/.:eTmar²٣", max_size=30))
def test_nothing_makes_the_parser_fail(value):
    assert all(day is None or 1970 <= day.year < 2200 for day in candidates(value))


def test_the_order_is_decided_for_the_whole_column(spark):
    def read(values, order=None):
        frame = spark.createDataFrame([(value,) for value in values], "d string")
        dates = read_dates(frame, F.col("d"), "It", order)
        return [day for (day,) in frame.select(dates.day).collect()], dates.unreadable, dates.blank

    assert read(["01/02/2026", "01/13/2026", "?", " ", None]) == (
        [date(2026, 1, 2), date(2026, 1, 13), None, None, None],
        1,
        2,
    )
    assert read(["01/02/2026", "01/13/2026"], "day-first") == ([date(2026, 2, 1), None], 1, 0)
    with pytest.raises(InputError, match=r"'01/02/2026'.*--date-order"):
        read(["01/02/2026", "2026-01-30"])
    with pytest.raises(InputError, match=r"day first in '13/01/2026'.*--date-order"):
        read(["13/01/2026", "01/13/2026"])
    with pytest.raises(InputError, match=r"no dates.*--date-column"):
        read(["red"])
