import json
import re

import numpy as np
import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.common.errors import InputError
from sdams_spark.insights.output import refuse_clash
from sdams_spark.insights.page.quotes import clarity
from sdams_spark.insights.scan import _copies
from sdams_spark.settings.inputs import Input
from sdams_spark.settings.job import load_settings
from tests.helpers import write_jsonl


def content_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_tables_have_their_columns(output):
    headers = {file.name: file.read_text().partition("\n")[0] for file in output.glob("*.csv")}
    assert headers == {
        "summary.csv": "domain,group,period,reviews,positive_share,low,high",
        "aspects.csv": "domain,group,period,topic,positive,negative",
        "themes.csv": "domain,group,theme,reviews,praised,criticised,impact,impact_low,impact_high",
        "changes.csv": "domain,group,theme,side,start,end,before,after",
    }


def test_the_summary_counts_every_review_and_finds_the_true_shares(table, reviews):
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


def test_themes_count_reviews_and_their_parts_add_up(table, reviews):
    naming = reviews[(reviews["kind"] == "kitchen") & reviews["text"].str.contains(r"\blid\b")]
    lids = table("themes", "theme", "group").loc["lid"]
    assert lids["reviews"][""] == lids["reviews"].drop("").sum() == len(naming)
    assert lids["criticised"][""] == pytest.approx((naming["rating"] < 3).sum(), rel=0.15)
    assert lids["praised"][""] == pytest.approx((naming["rating"] > 3).sum(), rel=0.15)
    totals = table("aspects", "topic", "period", "group").loc["lid", ""]
    assert totals["negative"].to_dict() == lids["criticised"].to_dict()


def test_the_planted_trouble_is_the_one_change(table):
    (change,) = table("changes").itertuples(index=False)
    assert change[1:6] == ("Harbour", "lid", "negative", "2025-09-01", "")
    lids = table("aspects", "topic", "group", "period").loc["lid", "Harbour"]["negative"]
    reviews = table("summary", "group", "period").loc["Harbour"]["reviews"]
    assert change.after == pytest.approx(
        lids["2025-09":].sum() / reviews["2025-09":].sum(), abs=1e-4
    )


def test_ratings_from_python_on_a_page_with_no_text(output, trained, reviews):
    rows = reviews.query("kind == 'kitchen'")[8:]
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
    assert (
        first["theme"] == "lid"
        and first["impact_low"] < 200 * has_lid.mean() < first["impact_high"]
    )
    assert content_of(found.html)["domains"][0]["measure"]["name"] == "Net Promoter score"
    assert not any(text[:40] in found.html for text in rows["text"])


def test_a_large_input_is_counted_whole_and_quoted_in_part(spark, reviews, monkeypatch):
    monkeypatch.setattr("sdams_spark.insights.plan.MAX_SAMPLED", 200)
    monkeypatch.setattr("sdams_spark.insights.page.content._REVIEW_BYTES", 30_000)
    texts = [*reviews["text"][8:500], "<br>"]
    found = api.insights(texts)
    (domain,) = content_of(found.html)["domains"]
    assert found.summary[["domain", "reviews"]].to_numpy().tolist() == [["reviews", 492]]
    assert domain["isSample"] and 20 < len(domain["sample"]) < 100
    assert all(texts[each["row"] - 1] == each["text"] for each in domain["sample"])


def test_a_copy_is_a_long_text_again_in_its_cell_unless_it_is_a_stock_answer():
    rows = [(1, 0, True)] * 3 + [(1, 1, True)] + [(2, 0, False)] * 2
    rows += [(3, period, True) for period in (0, 0, 1, 2)]
    reviews = pd.DataFrame(rows, columns=["key", "period", "is_long"])
    reviews = reviews.assign(group=0, reading=0, position=reviews.index)
    assert _copies(reviews, "period").tolist() == [3, 0, 0, 1, 1, 1, 1, 1, 1, 1]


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
        (["--period", "week"], "--period needs dates"),
        (["--date-column", "day"], "--date-order"),
    ],
)
def test_refusals(sdams, tmp_path, flags, message):
    file = write_jsonl(tmp_path / "rows.jsonl", [{"text": "Good.", "day": "01/02/2026"}])
    call = ["--input", file, "--output", tmp_path / "out"]
    assert message in sdams("insights", *call, *flags, code=2).err


@pytest.mark.parametrize(
    ("given", "output", "message"),
    [
        ("data/summary.csv", "data", "would be replaced"),
        ("link/summary.csv", "data", "would be replaced"),
        ("data/summary.csv", "link", "would be replaced"),
        ("data", "link/out", "would take in"),
        ("data/*.csv", "data", "would take in"),
        ("data/*.csv", "data/out", None),
        ("data", "data/_out", None),
        ("data/summary.csv", ".", None),
    ],
)
def test_the_output_stays_clear_of_the_inputs(tmp_path, given, output, message):
    write_jsonl(tmp_path / "data/summary.csv", [])
    (tmp_path / "link").symlink_to("data")
    call = f"file:{tmp_path / output}", [Input(path=str(tmp_path / given), domain="d")]
    if message is None:
        return refuse_clash(*call)
    with pytest.raises(InputError, match=message):
        return refuse_clash(*call)
