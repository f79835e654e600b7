from datetime import UTC, date, datetime, time

import pyarrow as pa
import pytest
from babel.dates import format_date, format_datetime
from hypothesis import given
from hypothesis import strategies as st

from sdams_spark.common.errors import InputError
from sdams_spark.tables.dates import candidates, choose_order, days_of
from sdams_spark.text.languages import LANGUAGES

DAYS = st.dates(date(1990, 1, 1), date(2030, 1, 1))
CLEAR = (
    "%Y-%m-%d|%Y/%m/%d %H:%M|%Y-%m-%dT%H:%M:%S.%fZ|%Y-%m-%dT%H:%M:%S-08:00|%Y-%m-%d %H:%M:%S +0530|"
    "%Y%m%d|%Y%m%dT%H%M%SZ|%d %b %Y|%d-%b-%y|%B %d, %Y at %I:%M %p|%a %b %d %H:%M:%S +0000 %Y|"
    "%a, %d %b %Y %H:%M:%S GMT|%Y年%m月%d日|Reviewed in Canada on %B %d, %Y|%Y-%m-%d %H:%M:%S UTC|"
    "%Y%m%d%H|%Y%m%d%H%M|%G-W%V-%u|%y年%m月%d日|%Y/%m/%d %I:%M:%S 午後 GMT+9|"
    "%Y/%m/%d %I:%M:%S p. m. GMT-5|%Y. %m. %d. 오후 %I:%M|%Y年%m月%d日に日本でレビュー済み"
)


def day_of(value):
    (days,) = days_of(pa.array([value], pa.string())).to_pylist()
    (day,) = set(days.values())
    return day


@given(DAYS, st.times())
def test_every_clear_spelling_gives_the_day(day, clock):
    moment = datetime.combine(day, clock.replace(microsecond=0), UTC)
    seconds = int(moment.timestamp())
    spellings = [moment.strftime(pattern) for pattern in CLEAR.split("|")]
    spellings += [seconds, float(seconds), seconds * 1000, (day - date(1899, 12, 30)).days + 0.5]
    for spelling in spellings:
        assert day_of(str(spelling)) == day, spelling


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_month_as_each_language_writes_it(language):
    for month in range(1, 13):
        moment = datetime(2026, month, 17, 15, 4)
        spellings = [format_date(moment, style, language) for style in ("medium", "long", "full")]
        for spelling in [*spellings, format_datetime(moment, "medium", locale=language)]:
            assert set(candidates(spelling).values()) == {moment.date()}, spelling


@given(DAYS, st.sampled_from(["{}/{}/%Y", "{}.{}.%y", "{}-{}-%Y %I:%M:%S %p", "{} {}, %Y"]))
def test_either_order_is_a_candidate(day, pattern):
    moment = datetime.combine(day, time(13, 5))
    assert candidates(moment.strftime(pattern.format(day.day, day.month)))["day-first"] == day
    assert candidates(moment.strftime(pattern.format("%m", "%d")))["month-first"] == day


def test_whole_months_and_years():
    for value in ("1st of March 2026", "Mar 2026", "Mar-26", "2026-03", "03/2026", "2026年3月"):
        assert day_of(value) == date(2026, 3, 1), value
    assert day_of("2026") == day_of("2026.0") == date(2026, 1, 1)


@pytest.mark.parametrize(
    "value",
    [
        "令和8年3月14日",
        "令和８年３月１４日 15時04分",
        "R8.3.14",
        "民國115年3月14日",
        "26. 3. 14.",
        "26. 3. 14. 오후 3:04",
        "2026년 3월 14일 15시 04분",
        "2026年3月14日 15時04分05秒",
        "2026年3月14日 下午3点",
        "14 mars 2026 à 15 h 04",
        "14/03/2026 15 h",
        "March 14, 2026 3 PM",
        "14. März 2026, 15.04 Uhr",
    ],
)
def test_other_calendars_and_clocks(value):
    assert set(candidates(value).values()) == {date(2026, 3, 14)}


def test_rarer_spellings():
    assert day_of("令和元年5月1日") == day_of("平成31年5月1日") == date(2019, 5, 1)
    assert day_of("26. 3. 1.") == date(2026, 3, 1)
    assert day_of("1 de setiembre de 2026") == date(2026, 9, 1)
    assert candidates("3/1/26 15.04") == candidates("3/1/26") != {}
    assert day_of("大正8年3月14日") is None


def test_what_is_no_date_is_never_guessed():
    values = (
        "|soon|5|0|1970-01-01|2026-02-30|13/13/2026|3 days ago|10:30|May 5|May 26|2026-Q1|"
        "1 year, 10 months ago|1 year 2 months 10 days|2026-W60-3|2026 week 10 3"
    )
    for value in [None, *values.split("|")]:
        assert day_of(value) is None, value


@given(st.text("0123456789 -/.:<>eTWmar²٣月", max_size=30))
def test_nothing_makes_the_parser_fail(value):
    assert all(1970 <= day.year < 2200 for day in candidates(value).values())


@pytest.mark.parametrize(
    ("pattern", "order"),
    [
        ("%y-%m-%d", "year-first"),
        ("%d.%m.%y", "day-first"),
        ("%m/%d/%y", "month-first"),
        ("%m/%d/%Y", "month-first"),
    ],
)
@pytest.mark.parametrize("year", [2019, 2026])
def test_a_column_shows_its_order(pattern, order, year):
    values = [date(year, 1 + day % 3, day).strftime(pattern) for day in range(3, 28, 4)]
    assert choose_order(dict.fromkeys(values, 1), "It", None) == order


@pytest.mark.parametrize(
    ("values", "cure"),
    [
        ("01/02/2026 2026-01-30", "'01/02/2026'.*day-first or --date-order month-first"),
        ("26-03-14 26-03-15", "day-first or --date-order year-first"),
        ("red blue", "no dates, but values such as 'blue'.*--date-column"),
        ("13/01/2026 01/13/2026", "several orders.*--date-order"),
    ],
)
def test_an_order_that_does_not_show_is_asked_for(values, cure):
    with pytest.raises(InputError, match=cure):
        choose_order(dict.fromkeys(values.split(), 1), "It", None)


def test_what_a_stated_order_cannot_read_is_counted(caplog):
    counts = {"01/02/2026": 5, "01/13/2026": 2, "?": 1}
    assert choose_order(counts, "It", "day-first") == "day-first"
    assert "3 unreadable dates" in caplog.text
