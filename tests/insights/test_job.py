import csv
import io
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

import sdams_spark.api
from sdams_spark.cli import sample
from sdams_spark.corpus.warehouse import Warehouse
from sdams_spark.insights.job import find_insights
from sdams_spark.reviews.readings import open_frames
from sdams_spark.settings.inputs import ReadOptions
from sdams_spark.settings.job import load_settings
from tests.browser import HOSTILE, needs_browser, opened
from tests.helpers import open_store, write_jsonl

FORMULA = "=1+1"
REMARK = "The kettle is superb and wonderful <img/src=x onerror=window.broken=1>"


@pytest.fixture(scope="module")
def reviews():
    """The demo's kitchen, whose Harbour has trouble with lids from September on; and some films."""
    kitchen, films = (
        pd.read_csv(io.StringIO(sample.as_csv(name))) for name in ("kitchen", "films")
    )
    rows = pd.concat(
        [kitchen.assign(kind="kitchen"), films[:30].assign(kind="films")], ignore_index=True
    )
    rows["shop"] = rows["shop"].replace({"Market": HOSTILE, "Old Town": FORMULA})
    rows.loc[:2, "date"] = ["last week", None, "2025-02-30"]
    rows.loc[3:7, ["shop", "text"]] = [" ", REMARK]
    return rows


@pytest.fixture(scope="module")
def store(trained, tmp_path_factory):
    return shutil.copytree(trained, tmp_path_factory.mktemp("insights") / "store")


@pytest.fixture(scope="module")
def output(sdams, store, reviews):
    reviews.to_csv(file := store.parent / "reviews.csv", index=False)
    flags = ["--domain-column", "kind", "--by", "shop", "--date-column", "date"]
    sdams("insights", "--store", store, "--input", file, "--output", store.parent / "out", *flags)
    return store.parent / "out"


def table(file):
    rows = pd.read_csv(file, keep_default_na=False, na_values={"positive_share": ""})
    return rows[rows["domain"] == "kitchen"].set_index(["group", "period"]).sort_index()


def test_the_summary_counts_every_review_and_finds_the_true_shares(output, reviews):
    header = (output / "summary.csv").read_text().partition("\n")[0]
    assert header == "domain,group,period,reviews,positive_share,low,high"
    kitchen = reviews[reviews["kind"] == "kitchen"]
    group = kitchen["shop"].replace({" ": "(blank)", FORMULA: f"'{FORMULA}"})
    month, everything = kitchen["date"][3:].str[:8] + "01", pd.Series("", kitchen.index)
    expected = pd.concat(
        (kitchen["rating"] > 3).groupby([groups, periods]).agg(["size", "mean"])
        for groups in (everything, group)
        for periods in (everything, month)
    ).sort_index()
    summary = table(output / "summary.csv")
    assert summary["reviews"].to_dict() == expected["size"].to_dict()
    large = summary["reviews"] >= 30
    assert expected["mean"][large].between(summary["low"][large], summary["high"][large]).all()


def test_topics_count_reviews_and_their_parts_add_up(output, reviews):
    with (output / "aspects.csv").open() as file:
        assert next(csv.reader(file)) == [
            "domain",
            "group",
            "period",
            "topic",
            "positive",
            "negative",
        ]
    lids = table(output / "aspects.csv").query("topic == 'lid'")
    total, by_group = lids.loc["", ""], lids.xs("", level="period").drop("")
    assert by_group["negative"].sum() == total["negative"]
    naming = reviews[(reviews["kind"] == "kitchen") & reviews["text"].str.contains("lid")]
    assert total["negative"] == pytest.approx((naming["rating"] < 3).sum(), rel=0.15)
    assert total["positive"] == pytest.approx((naming["rating"] > 3).sum(), rel=0.15)


@needs_browser
def test_in_a_browser(output):
    with opened(output / "index.html") as page:
        page.select_option("#domain", "kitchen")
        view = page.locator(".view:visible")
        sections = view.locator("section").evaluate_all("all => all.map(each => each.className)")
        assert sections == ["overall", "topics", "groups", "time", "reasons"]
        assert "no readable date count only in the totals: 3" in view.inner_text()
        assert (
            view.locator(".news")
            .first.inner_text()
            .startswith("Complaints about lid rose for Harbour from September 2025 on")
        )
        assert view.locator(".news").count() == 1
        assert "lid" in view.locator(".reasons blockquote").first.inner_text()
        assert view.locator(".chart .bars .point").count() >= 10
        assert view.locator(".groups .chart .point").count() == 4
        assert view.locator(".time .chart .point").count() == 12

        names = view.locator(".groups tbody th")
        assert names.all_inner_texts()[0] == HOSTILE and names.all_inner_texts()[-1] == "(blank)"
        view.locator(".groups").get_by_role("button", name="Reviews").click()
        sizes = list(map(int, view.locator(".groups tbody td:nth-child(5)").all_inner_texts()))
        assert sizes == sorted(sizes, reverse=True) and len(sizes) == 5

        page.select_option("#group", "(blank)")
        assert REMARK in view.inner_text() and "too few reviews" in view.inner_text()


def test_a_language_with_no_parser_still_gets_its_shares(spark, store, reviews):
    models = sdams_spark.api.load(store)._models
    films = models.by_domain["films"]
    german = replace(films, record=films.record.model_copy(update={"language": "de"}))
    frame = spark.createDataFrame(reviews[reviews["kind"] == "films"][["text", "shop"]])
    found = find_insights(
        open_frames({"films": frame}, ReadOptions(), labeled=False),
        replace(models, by_domain={"films": german}),
        Warehouse(spark, open_store(store)),
        load_settings(None, {"insights.by": "shop", "insights.max_groups": 2}),
    )
    assert found.aspects.empty and re.search("no topics.*is in German", found.html)
    assert len(found.summary) == 4 and "(smaller groups)" in set(found.summary["group"])
    assert found.summary["reviews"][0] == found.summary["reviews"][1:].sum() == 30
    assert found.summary["positive_share"].between(0, 1).all()


def test_the_rarest_topics_go_when_the_cells_would_not_fit(spark, monkeypatch):
    monkeypatch.setattr("sdams_spark.insights.cells.MAX_TOPIC_CELLS", 5)
    sizes = {("a", "bed"): 9, ("a", "tap"): 5, ("a", "rug"): 1, ("b", "bed"): 1}
    rows = [
        (domain, group, topic, size, 0) for (domain, topic), size in sizes.items() for group in "xy"
    ]
    cells = spark.createDataFrame(
        pd.DataFrame(rows, columns=["domain", "group", "topic", "positive", "negative"])
    )
    counts, capped = cells.commonest_topics(cells, limit=10)
    assert (list(counts["topic"]), capped) == (["bed"] * 4, {"a"})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "branch"], "column 'branch'"),
        (["--period", "week"], "--period needs dates"),
        (["--date-column", "day"], "--date-order"),
    ],
)
def test_refusals(sdams, store, tmp_path, flags, message):
    file = write_jsonl(tmp_path / "rows.jsonl", [{"text": "Good.", "day": "01/02/2026"}])
    call = ["--store", store, "--input", f"kitchen={file}", "--output", tmp_path / "out"]
    assert message in sdams("insights", *call, *flags, code=2).err


def test_an_input_is_never_replaced(sdams, store, tmp_path):
    (file := tmp_path / "summary.csv").write_text("text\nGood.\n")
    call = ["--store", store, "--input", f"kitchen={file}", "--output", tmp_path]
    assert "is an input" in sdams("insights", *call, code=2).err
    assert file.read_text() == "text\nGood.\n"
