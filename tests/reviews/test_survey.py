from collections import Counter
from datetime import date, timedelta

import pytest

from sdams_spark.reviews.groups import BLANK, OTHERS, Groups
from sdams_spark.reviews.periods import first_day, fitting_period, next_period
from sdams_spark.reviews.readings import open_inputs
from sdams_spark.reviews.survey import survey
from sdams_spark.settings.inputs import Input
from tests.helpers import write_jsonl


def test_each_review_gets_its_group_its_day_and_its_number(spark, tmp_path):
    rows = [
        ("Leeds", "01/13/2026 10:30", "One."),
        ("York", "01/02/2026", " "),
        (" LEEDS ", "01/02/2026", "Three."),
        (None, "soon", "Four."),
        (None, None, "Five."),
        ("Hull", "2026-03-01T23:59:00-08:00", "Six."),
    ] * 2
    records = [dict(zip(("shop", "when", "text"), row, strict=True)) for row in rows]
    source = Input(path=str(write_jsonl(tmp_path / "a.jsonl", records)), domain="d")
    spark.conf.set("spark.sql.files.maxPartitionBytes", "200")
    try:
        found = survey(open_inputs(spark, [source], False), "shop", "when", 2, 1)
        reviews = found.reviews.collect()
    finally:
        spark.conf.set("spark.sql.files.maxPartitionBytes", "32m")
    placed = {found.row_number(*row[:3]): (row.text, row.group, row.day) for row in reviews}
    expected = {
        1: ("One.", "Leeds", date(2026, 1, 13)),
        3: ("Three.", "Leeds", date(2026, 1, 2)),
        4: ("Four.", BLANK, None),
        5: ("Five.", BLANK, None),
        6: ("Six.", OTHERS, date(2026, 3, 1)),
    }
    assert placed == expected | {number + 6: each for number, each in expected.items()}
    assert found.domains["d"].groups.sizes == Counter(row.group for row in reviews)
    assert found.domains["d"].days == Counter(row.day for row in reviews if row.day)
    assert found.inputs[0].set_aside == {"no text": 2}


@pytest.mark.parametrize(
    ("spellings", "groups"),
    [
        (["Leeds", "leeds", "LEEDS"], 1),
        (["McDonald's", "MCDONALD'S"], 1),
        (["5th Avenue 12", "5TH  AVENUE 12"], 1),
        (["aB3x", "Ab3X", "ab3x"], 3),
        (["aBxQ", "AbXq"], 2),
        (["a", "A"], 2),
    ],
)
def test_names_that_differ_in_case_are_merged_and_codes_are_not(spellings, groups):
    found = Groups.of(dict.fromkeys(spellings, 2), 2 * len(spellings), limit=10)
    assert len(found.sizes) == groups and sum(found.sizes.values()) == 2 * len(spellings)


@pytest.mark.parametrize(
    ("days", "reviews_a_day", "period"),
    [
        (14, 50, "day"),
        (90, 50, "week"),
        (365, 2, "month"),
        (730, 0.5, "quarter"),
        (4380, 0.2, "year"),
        (14, 1, "day"),
    ],
)
def test_the_period_suits_the_span_and_the_volume(days, reviews_a_day, period):
    steps = range(int(days * reviews_a_day))
    dates = Counter(date(2010, 1, 4) + timedelta(int(step / reviews_a_day)) for step in steps)
    assert fitting_period(dates) == period


def test_periods_follow_the_calendar():
    day = date(2024, 12, 29)
    assert first_day(day, "week") == date(2024, 12, 23)
    assert next_period(first_day(day, "quarter"), "quarter") == date(2025, 1, 1)
    assert next_period(first_day(day, "month"), "month", -12) == date(2023, 12, 1)
