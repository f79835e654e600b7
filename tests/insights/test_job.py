import json
import re
import shutil
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.insights.page.quotes import clarity
from sdams_spark.insights.plan import usual_days
from sdams_spark.insights.ratings import survey_with_ratings
from sdams_spark.insights.scan import is_copy
from sdams_spark.reviews.readings import open_frames
from sdams_spark.settings.job import load_settings
from tests.helpers import write_jsonl
from tests.insights.conftest import PERSONAL, read_table


def content_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_tables_have_their_columns(output):
    headers = {file.name: file.read_text().partition("\n")[0] for file in output.glob("*.csv")}
    assert headers == {
        "summary.csv": "domain,group,period,reviews,positive_share,low,high",
        "aspects.csv": "domain,group,period,topic,positive,negative,reviews",
        "themes.csv": "domain,group,theme,reviews,praised,criticised,impact,impact_low,impact_high"
        ",stands_out,parent,estimate,estimate_low,estimate_high,precision,recall",
        "changes.csv": "domain,group,theme,side,start,end,before,after,shape,mix",
    }


def test_the_summary_counts_every_review_and_finds_the_true_shares(table, sampled, reviews):
    kitchen = reviews[reviews["kind"] == "kitchen"]
    group = kitchen["shop"].replace({" ": "(blank)", "=1+1": "'=1+1", "HARBOUR": "Harbour"})
    month, everything = kitchen["date"][3:].str[:8] + "01", pd.Series("", kitchen.index)
    expected = pd.concat(
        (kitchen["rating"] > 3).groupby([groups, periods]).agg(["size", "mean"])
        for groups in (everything, group)
        for periods in (everything, month)
    ).sort_index()
    summary = table("summary", "group", "period")
    assert summary["reviews"].to_dict() == expected["size"].to_dict()
    large = summary["reviews"] >= 100
    assert expected["mean"][large].between(summary["low"][large], summary["high"][large]).all()
    assert summary["positive_share"][large].tolist() == pytest.approx(
        expected["mean"][large].tolist(), abs=0.075
    )
    rated = read_table(sampled, "summary", "group", "period")["positive_share"]
    assert rated.to_dict() == pytest.approx(expected["mean"].to_dict(), abs=1e-4)


def test_themes_count_reviews_and_their_parts_add_up(table, reviews):
    naming = reviews[(reviews["kind"] == "kitchen") & reviews["text"].str.contains(r"\blid\b")]
    lids = table("themes", "theme", "group").loc["lid"]
    assert lids["reviews"][""] == lids["reviews"].drop("").sum()
    assert len(naming) <= lids["reviews"][""] < 1.03 * len(naming), "It learns a few more words."
    assert lids["criticised"][""] == pytest.approx((naming["rating"] < 3).sum(), rel=0.15)
    assert lids["praised"][""] == pytest.approx((naming["rating"] > 3).sum(), rel=0.15)
    totals = table("aspects", "topic", "period", "group").loc["lid", ""]
    assert totals["negative"].to_dict() == lids["criticised"].to_dict()
    assert totals["reviews"].to_dict() == lids["reviews"].to_dict()
    assert lids["stands_out"][lids["stands_out"] != ""].to_dict() == {"Harbour": "more complaints"}


def test_the_planted_trouble_is_the_one_change(table):
    (change,) = table("changes").itertuples(index=False)
    assert change[1:6] == ("Harbour", "lid", "negative", "2025-09-01", "")
    lids = table("aspects", "topic", "group", "period").loc["lid", "Harbour"]["negative"]
    reviews = table("summary", "group", "period").loc["Harbour"]["reviews"]
    assert change.after == pytest.approx(
        lids["2025-09":].sum() / reviews["2025-09":].sum(), abs=1e-4
    )


def test_ratings_from_python_on_a_page_with_no_text(output, trained, reviews):
    rows = reviews.query("kind == 'kitchen'")[9:]
    has_lid = rows["text"].str.contains(r"lid (?:is|was very) (?:terrible|awful|poor|bad|flimsy)")
    rows = rows.assign(score=np.where(has_lid, 0, 10)).set_index("shop")
    keys = {"read.net_promoter": True, "insights.quotes": False, "insights.max_groups": 2}
    keys["themes"] = str(output.parent / "themes.csv")
    found = api.load(trained).insights(
        rows, "kitchen", by="shop", rating_column="score", settings=keys
    )

    assert list(found.summary["group"]).count("(smaller groups)") == 1 and len(found.summary) == 4
    assert found.summary["positive_share"][0] == pytest.approx(1 - has_lid.mean(), abs=0.002)
    first = found.themes.iloc[0]
    all_there_is = 200 * has_lid.mean()
    assert first["theme"] == "lid" and 0 < first["impact_low"] < all_there_is
    assert first["impact_high"] == pytest.approx(all_there_is, abs=1e-3)
    assert content_of(found.html)["domains"][0]["measure"]["name"] == "Net Promoter score"
    assert not any(text[:40] in found.html for text in rows["text"])


def test_a_large_input_is_quoted_in_part(sampled, reviews):
    (domain,) = content_of((sampled / "index.html").read_text())["domains"]
    assert 20 < domain["random"] < len(domain["sample"]) < 500
    assert all(reviews["text"][each["row"] - 1] == each["text"] for each in domain["sample"])


def test_personal_data_is_masked_before_it_is_packed(output):
    page = (output / "index.html").read_text()
    (review,) = (each for each in content_of(page)["domains"][0]["sample"] if each["row"] == 9)
    assert review["text"] == "Écrivez à [email] or call [phone]. The oven is terrible."
    start, end, *_ = review["marks"][-1]
    assert review["text"].encode()[start:end].startswith(b"The oven is terrible")
    assert PERSONAL.split()[2] not in page


def test_a_campaign_and_a_stray_date_are_named(output):
    kitchen = content_of((output / "index.html").read_text())["domains"][0]
    campaign = {"reviews": 12, "isExact": True, "group": kitchen["groups"].index("All")}
    assert kitchen["campaigns"] == [campaign]
    assert any("such as 2042-05-01" in each for each in kitchen["notes"])


def test_only_dates_beyond_a_long_gap_are_stray():
    usual = {date(2020, 1, 1) + timedelta(30 * month): 40 for month in range(-1, 60)}
    usual[date(2017, 6, 1)] = 1
    assert usual_days(usual | {date(1970, 1, 1): 60, date(2042, 1, 1): 1}) == usual
    two_surveys = {date(2020, 1, 1): 500, date(2024, 1, 1): 100}
    assert usual_days(two_surveys) == two_surveys


def test_a_copy_is_a_text_again_in_its_cell_unless_it_is_a_stock_answer():
    rows = [(1, 0), (1, 0), (1, 1), (2, 0), (3, 0), (3, 0), (3, 1), (3, 2)]
    reviews = pd.DataFrame(rows, columns=["key", "period"])
    reviews = reviews.assign(group=0, reading=0, position=reviews.index)
    assert np.flatnonzero(is_copy(reviews, "period")).tolist() == [1]


@pytest.mark.parametrize(
    ("columns", "positive", "advice"),
    [
        ({"sentiment": ["positive", "neutral", "negative", "negative"]}, 0.25, None),
        ({"rating": [10, 2, 7, 8]}, None, "--rating-scale 1 10"),
        ({"score": [1, 2, 2, 1]}, None, "--rating-column 'score'"),
        ({"stars": [9, 8, 1, 1], "liked": ["1", "0", "0", "0"]}, 0.25, None),
    ],
)
def test_ratings_with_a_usual_name_are_used_if_they_are_clear(spark, columns, positive, advice):
    rows = spark.createDataFrame(pd.DataFrame({"text": "Fine."} | columns))
    settings = load_settings(None, {})
    readings = open_frames({"shop": rows}, settings.read, labeled=False)
    _, ratings = survey_with_ratings(readings, settings)
    if advice:
        assert ratings.by_value == [{}] and advice in ratings.why_unused
    else:
        verdicts = [ratings.by_value[0][each].is_positive for each in [*columns.values()][-1]]
        assert np.mean(verdicts) == positive


def test_the_clearest_quote_is_plain_names_its_theme_and_is_from_a_short_review():
    clearest = clarity("The Lids crack", "lids / seal", -3, 80)
    assert clearest > clarity("It cracks", "lids / seal", -3, 80)
    assert clearest > clarity("The Lids crack", "lids / seal", -1, 80)
    assert clearest > clarity("The Lids crack", "lids / seal", -3, 4000)


def test_an_input_needs_a_domain_only_with_a_store():
    assert load_settings(None, {"input": ["a.csv"]}).input[0].domain == "reviews"
    with pytest.raises(InputError, match="needs a domain"):
        load_settings(None, {"input": ["a.csv"], "store": "store"})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "branch"], "column 'branch'"),
        (["--rating-column", "stars"], "column 'stars'"),
        (["--rating-column", "none"], "holds no rating"),
        (["--net-promoter"], "a label or a rating"),
        (["--period", "week"], "--period needs dates"),
        (["--date-column", "day"], "--date-order"),
    ],
)
def test_refusals(sdams, tmp_path, flags, message):
    file = write_jsonl(
        tmp_path / "rows.jsonl", [{"text": "Good.", "day": "01/02/2026", "none": ""}]
    )
    call = ["--input", file, "--output", tmp_path / "out"]
    assert message in sdams("insights", *call, *flags, code=2).err


def test_an_edited_table_is_not_replaced(sdams, output, tmp_path):
    edited = shutil.copytree(output, tmp_path / "out") / "themes.csv"
    edited.write_text("theme\nlid\n")
    call = ["--input", output.parent / "reviews.csv", "--output", edited.parent]
    assert "--overwrite" in sdams("insights", *call, code=2).err
    assert edited.read_text() == "theme\nlid\n"
