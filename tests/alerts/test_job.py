import re

import numpy as np
import pandas as pd
import pytest

from sdams_spark import api
from tests.alerts.days import SIREN, day, history, saying
from tests.alerts.servers import SECRET, webhook
from tests.helpers import write_jsonl


@pytest.fixture(scope="module")
def reviews():
    rng = np.random.default_rng(0)
    rows = history(rng, 10) + saying(rng, 7, 40) + saying(rng, 9, 14, SIREN, ["York", "york "])
    rows += [(day(at), "Hull", "Great") for at in range(10) for _ in range(30)]
    return pd.DataFrame(rows, columns=["date", "branch", "text"])


def test_a_night_prints_sends_and_leaves_old_partitions_unread(sdams, trained, reviews, tmp_path):
    for written, own in reviews.groupby("date"):
        write_jsonl(
            tmp_path / f"in/date={written}/a.jsonl", own[["branch", "text"]].to_dict("records")
        )
    write_jsonl(tmp_path / "in/date=2025-06-01/damaged.parquet", ["Reading this would fail."])
    call = ["alerts", "--store", trained, f"--input=kitchen={tmp_path}/in", "--date-column=date"]
    call += ["--by=branch"]
    with webhook() as (url, messages), webhook(*[500] * 9) as (broken, _):
        night = sdams(*call, "--json", "--fail-on-alert", "--notify", url, code=4)
        failed = sdams(*call, "--notify", broken, code=1)
        quiet = sdams(*call, "--as-of=2026-06-01", "--fail-on-alert", "--notify", url)
    (alert,) = night.json["alerts"]
    told = {"domain": "kitchen", "period": "2026-01-14", "kind": "phrase", "reviews": 14}
    assert alert.items() >= told.items() and alert["group"] == "York"
    assert len(messages) == 1 and "siren" in messages[0]["message"] and "siren" in failed.out
    assert "no reviews for 1 June 2026" in quiet.out
    assert SECRET not in "".join([*night, *failed, *quiet])


def test_a_replay_tells_what_each_day_would_have_even_from_samples(spark, trained, reviews):
    models = api.load(trained, settings={"alerts.max_reviews": 140})
    replay = models.alerts(reviews, "kitchen", date_column="date", since=day(6))
    assert [(each.period, each.subject[:5]) for each in replay] == [
        (day(7), "captc"),
        (day(9), "siren"),
    ]
    assert replay[0].reviews == pytest.approx(40, abs=10)
    then = reviews[reviews["date"] <= day(7)].sample(frac=1, random_state=0)
    assert models.alerts(then, "kitchen", date_column="date") == replay[:1]


def test_the_page_has_those_of_the_last_days(spark, trained, reviews):
    page = api.load(trained).insights(reviews, "kitchen", date_column="date").html
    assert re.findall(r'"sentence":"kitchen, (\d+) January 2026. More reviews say', page) == [
        "14",
        "12",
    ]
