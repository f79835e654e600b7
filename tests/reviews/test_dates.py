from datetime import date

import pandas as pd
import pytest

from sdams_spark.reviews.readings import open_inputs
from sdams_spark.settings.inputs import Input
from sdams_spark.tables.dates import candidates
from tests.reviews.reading import saved, workbook


def first_day(spark, path, name):
    (reading,) = open_inputs(spark, [Input(path=str(path), domain="d")], labeled=False)
    (written,) = reading.table.rows.select(
        reading.column(name, "--date-column").cast("string")
    ).first()
    return candidates(written)["day-first"]


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_the_sessions_zone_decides_no_day(spark, tmp_path, request, zone):
    times = {"late": "2026-03-14 23:30:00.123456789", "early": "2026-03-14 00:30"}
    columns = {name: pd.to_datetime([time]).as_unit("ns") for name, time in times.items()}
    columns |= {f"{name} utc": each.tz_localize("UTC") for name, each in columns.items()}
    columns["micros"] = columns["late utc"].as_unit("us")
    pd.DataFrame({"text": ["a"], "nothing": [None], **columns}).to_parquet(tmp_path / "a.parquet")
    spark.conf.set("spark.sql.session.timeZone", zone)
    request.addfinalizer(lambda: spark.conf.unset("spark.sql.session.timeZone"))
    (reading,) = open_inputs(spark, [Input(path=str(tmp_path), domain="d")], labeled=False)
    written = reading.table.rows.select(
        *(reading.column(name, "--date-column").cast("string") for name in columns)
    )
    assert {value[:10] for value in written.first()} == {"2026-03-14"}


@pytest.mark.parametrize("day_zero", [date(1899, 12, 30), date(1904, 1, 1)])
def test_a_workbooks_day_numbers_count_from_its_own_start(spark, tmp_path, day_zero):
    day = date(2026, 3, 14)
    rows = [["text", "bare", "typed"], ["a", (day - day_zero).days + 0.5, day]]
    path = saved(tmp_path, "a.xlsx", workbook({"date_1904": day_zero.year == 1904}, Data=rows))
    assert first_day(spark, path, "bare") == first_day(spark, path, "typed") == day
