from datetime import date

import pytest

from sdams_spark.alerts.partitions import Pruning
from sdams_spark.alerts.schedule import Schedule, last_day
from sdams_spark.settings.sections import AlertsSettings
from tests.alerts.days import day


@pytest.mark.parametrize(
    ("days", "as_of", "note"),
    [
        ({0: 99, 1: 99}, 1, "too little history to judge 6 January 2026"),
        ({0: 9, 1: 9, 2: 99}, 2, "too little history"),
        ({0: 99, 1: 99, 70: 99}, 70, "too little history"),
        ({0: 99, 1: 99, 2: 99}, 2, "only 2 days"),
        ({0: 99, 1: 99, 2: 99}, 3, "no reviews for 8 January 2026"),
        (dict.fromkeys(range(9), 9), 8, "only 9 in 13 January"),
        (dict.fromkeys(range(9), 40_000), 8, "estimates from 30,000 reviews"),
    ],
)
def test_it_says_when_silence_is_no_good_news(days, as_of, note):
    schedule = Schedule({day(at): n for at, n in days.items()}, AlertsSettings())
    (said,) = schedule.notes(schedule.asked(day(as_of)))
    assert note in said


def test_a_replay_starts_with_the_reviews_and_the_sample_is_bounded():
    schedule = Schedule(
        {day(at): 10**6 for at in range(99)}, AlertsSettings(since=date(1990, 1, 1))
    )
    assert schedule.asked(day(2)) == [day(0), day(1), day(2)]
    shares = [share for share, _ in schedule.needed([day(98)]).values()]
    assert sum(shares) * 10**6 <= 10 * schedule.settings.max_reviews


def test_a_stray_date_in_the_future_is_not_the_last_day():
    assert last_day({day(0): 500, day(1): 3, date(2150, 1, 1): 2}) == day(1)
    assert last_day({date(2150, 1, 1): 500, date(2150, 1, 2): 1}) == date(2150, 1, 2)


@pytest.mark.parametrize(
    ("folder", "is_kept"),
    [
        ("written=2026-01-04", False),
        ("written=2026-01-05", True),
        ("dt=20251231/part=1", False),
        ("date=2025-12-01 00%3A00%3A00", False),
        ("month=2025-12", False),
        ("month=2026-01", True),
        ("year=2025", False),
        ("year=2026/month=1", True),
        ("year=2026/month=1/day=4", False),
        ("signed_up=2020-01-01", True),
        ("dt=__HIVE_DEFAULT_PARTITION__", True),
        ("2020-01-01", True),
    ],
)
def test_only_folders_that_end_before_the_window_are_left_out(folder, is_kept):
    uris = [f"file:/in/{folder}/a.csv", "file:/in/dt=2026-03-08/a.csv"]
    assert Pruning("Written", "day", date(2026, 3, 8)).files(uris) == uris[not is_kept :]
