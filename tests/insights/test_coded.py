"""The page that follows a reader's marks and a coded sample, with headings and "Other"."""

import pandas as pd
import pyarrow as pa
import pytest
from playwright.sync_api import expect

from sdams_spark.insights.names import CommonWording
from sdams_spark.themes.model import Theme
from tests.browser import needs_browser, opened
from tests.insights.conftest import read_table
from tests.insights.test_page import cells, downloaded, listed_rows, visit

GIVEN = {"lid": "Cookware", "pan": "Cookware", "oven": ""}


@pytest.fixture(scope="module")
def marks(output):
    """As a reader makes them: the first quote on lids is wrong, and the second right."""
    with opened(output / "index.html") as page:
        visit(page, "show=reviews&theme=lid&side=negative")
        for at, name in enumerate(("Wrong", "Right")):
            page.locator(".review").nth(at).get_by_role("button", name=name).click()
        return downloaded(page, page.get_by_role("button", name="Download 2 marks"))[1]


@pytest.fixture(scope="module")
def kitchen(reviews):
    return reviews[reviews["kind"] == "kitchen"]


@pytest.fixture(scope="module")
def taught(sdams, marks, kitchen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    sheet = kitchen.drop_duplicates("text").sample(150, random_state=0)[["text"]]
    sheet = sheet[~sheet["text"].isin(marks["text"])]
    named = sheet["text"].str.findall(rf"\b(?:{'|'.join(GIVEN)})\b").map(set).str.join(";")
    sheet = sheet.assign(themes=named.replace("", "none"), drawn="random", coder="some-model")
    sheet["label"] = (kitchen["rating"] > 3).map({True: "positive", False: "negative"})
    themes = pd.DataFrame({"theme": list(GIVEN), "words": list(GIVEN), "parent": GIVEN.values()})
    flags = ["--no-ratings", "--only-given-themes", "--output", folder / "out"]
    for flag, rows in (("input", kitchen), ("themes", themes), ("coded", sheet), ("coded", marks)):
        rows.to_csv(file := folder / f"{len(flags)}.csv", index=False)
        flags += [f"--{flag}", f"kitchen={file}" if flag == "input" else file]
    sdams("insights", *flags)
    return folder / "out"


@pytest.fixture(scope="module")
def page(taught):
    with opened(taught / "index.html") as page:
        yield page
        visit(page)


@needs_browser
def test_the_next_page_obeys_the_marks(page, marks):
    wrong, right = marks.fillna("").itertuples()
    assert (wrong.not_themes, wrong.themes, right.themes, right.drawn) == ("lid", "", "lid", "mark")
    _, listed = listed_rows(visit(page, "show=reviews&theme=lid"))
    assert right.text in set(listed["text"]) and wrong.text not in set(listed["text"])


@needs_browser
def test_a_heading_counts_a_review_once_and_opens_its_themes(page, taught):
    rows = [
        set(listed_rows(visit(page, f"show=reviews&side=negative&theme={name}"))[1]["row"])
        for name in ("lid", "pan")
    ]
    shown = {row[1]: int(row[2]) for row in cells(visit(page), "#problems")}
    assert set(shown) == {"Cookware", "oven"} and shown["Cookware"] == len(rows[0] | rows[1])
    page.locator("#problems").get_by_role("link", name="Cookware").click()
    expect(page.locator("h1")).to_have_text("Complaints about “Cookware”")
    themes = read_table(taught, "themes", "theme")
    assert themes["parent"].fillna("")[list(GIVEN)].to_dict() == GIVEN
    parts = {row[1]: int(row[2]) for row in cells(page, "#parts")}
    assert parts == themes["criticised"][["lid", "pan"]].to_dict()


@needs_browser
def test_estimates_stand_beside_the_counts_and_hold_the_truth(page, taught, kitchen):
    lid = read_table(taught, "themes", "theme").loc["lid"]
    assert (
        lid["estimate_low"] < kitchen["text"].str.contains(r"\blid\b").mean() < lid["estimate_high"]
    )
    expect(visit(page).locator("#accuracy h2")).to_have_text("Agreement with some-model")
    shown = {name: figures for name, *figures in cells(page, "#accuracy")}
    figures = lid["reviews"] / len(kitchen), *lid[["estimate", "precision", "recall"]]
    assert shown["lid"] == [f"{each:.0%}" for each in figures]
    summary = page.inner_text("#summary")
    assert f" is {shown['Positive, by the model'][1]} (likely" in summary
    assert "unchecked" not in summary


@needs_browser
def test_it_says_what_is_common_under_other(page):
    (_, name, count, *_), *_ = cells(visit(page), "#other")
    page.locator("#other").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#reviews")).to_contain_text(f"{count} reviews.")


def test_without_quotes_a_name_that_few_reviews_use_gives_way_to_common_words():
    texts = [f"Filthy toilets in block {n}" for n in range(5)] + ["The toilets reeked of eel"] * 9
    sample = pa.table({"text": texts, "key": list(map(hash, texts))})
    theme = Theme(name="The toilets reeked of eel", words=["eel", "toilets", "filthy", "block"])
    wording = CommonWording(sample, [theme], ["en"])
    for name in ("Filthy toilets", "Problems with blocks", "Too expensive"):
        assert wording.name(name) == name
    assert wording.name(theme.name) == "toilets / filthy"
    assert wording.name("Problems with eels") == "(rare wording)"
