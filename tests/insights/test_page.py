import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import HOSTILE, NARROW, WIDE, needs_browser, opened, serious_faults
from tests.helpers import ROOT
from tests.insights.conftest import REMARK

pytestmark = needs_browser


@pytest.fixture(scope="module")
def browsed(output):
    with opened(output / "index.html") as page:
        yield page
        visit(page)


@pytest.fixture
def page(browsed):
    return visit(browsed)


def visit(page, address=""):
    page.set_viewport_size({"width": WIDE, "height": 800})
    page.goto(f"{page.url.partition('#')[0]}#{address}")
    page.reload()
    return page


def cells(page, table):
    """Each row, as the first line of each cell that has any text."""
    rows = page.locator(f"{table} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.split('\\n')[0]))"
    )
    return [[cell for cell in row if cell] for row in rows]


@pytest.mark.parametrize("group", ["", "Harbour", "All"])
def test_its_figures_are_the_tables(page, table, group):
    visit(page, f"group={group}")
    themes = table("themes").query("group == @group and criticised > 0")
    shown = cells(page, "#problems")
    assert [row[1:3] for row in shown] == [
        [t.theme, str(t.criticised)] for t in themes.itertuples()
    ]
    gains = [float(row[3].replace("−", "-")) for row in shown]
    assert gains == pytest.approx(list(100 * themes["impact"]), abs=0.06)

    own = table("summary", "group", "period").loc[group, ""]
    level = f"Of {own.reviews} reviews, about {own.positive_share:.0%} are positive"
    expect(page.locator("#summary")).to_contain_text(
        f"{level} (likely {own.low:.0%} to {own.high:.0%})"
    )


def test_a_period_narrows_it(page, table):
    page.select_option("[name=period]", label="October 2025")
    expect(page.locator("main > .quiet")).to_contain_text("October 2025")
    october = table("aspects").query("group == '' and period == '2025-10-01' and negative > 0")
    assert {row[1]: int(row[2]) for row in cells(page, "#problems")} == dict(
        zip(october["topic"], october["negative"], strict=True)
    )


def test_a_change_opens_its_reviews_by_keyboard_and_back_returns(page, table, reviews):
    (change,) = table("changes").itertuples()
    told = f"about “lid” at Harbour rose from {change.before:.0%} of reviews to {change.after:.0%}."
    expect(page.locator("#summary")).to_contain_text(f"from September 2025, complaints {told}")
    page.locator("#changes").get_by_role("link", name="Evidence").focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Complaints about “lid”")
    expect(page.locator("h1")).to_be_focused()
    assert all("lid" in mark for mark in page.locator("mark").all_inner_texts())
    assert serious_faults(page) == []

    with page.expect_download() as download:
        page.locator("#reviews").get_by_role("button", name="Download CSV").click()
    rows = pd.read_csv(download.value.path())
    assert str(len(rows)) == page.locator(".tile.negative strong").inner_text()
    assert (rows["shop"] == "Harbour").all() and rows["date"].min() >= "2025-09"
    assert rows["text"].tolist() == reviews["text"][rows["row"] - 1].tolist()

    page.go_back()
    expect(page.locator("h1")).to_have_text("kitchen")
    expect(page.locator("[name=group]")).to_have_value("")


def test_a_word_finds_its_reviews_and_their_text_stays_text(page):
    page.fill("[name=word]", "pot")
    page.keyboard.press("Enter")
    expect(page.locator("blockquote")).to_have_text(REMARK)
    expect(page.locator(".review")).to_contain_text("2025-03-03 · (blank) · row 4 · 5 copies")
    assert page.locator("blockquote b").all_inner_texts() == ["pots"]
    visit(page, "show=reviews&word=less")
    expect(page.locator("#reviews")).to_contain_text("0 reviews with “less”")
    visit(page, "show=reviews&theme=lid&group=(blank)")
    assert page.locator("mark").inner_text().endswith("window.broken=1>")


def test_groups_are_told_apart_and_their_verdicts_fit_a_phone(page):
    groups = cells(page, "#groups")
    assert (groups[0][1], groups[-1][:2], groups[-1][-1]) == (
        HOSTILE,
        ["–", "(blank)"],
        "not ranked",
    )
    expect(page.locator("#about")).to_contain_text("Harbour (also 'HARBOUR')")
    page.set_viewport_size({"width": NARROW, "height": 800})
    boxes = [each.bounding_box() for each in page.locator("#groups .badge").all()]
    assert len(boxes) == 5 and all(box["x"] + box["width"] <= NARROW for box in boxes)
    page.select_option("[name=group]", label="All")
    expect(page.locator("h1")).to_have_text("kitchen: All")


def test_a_copy_without_text_keeps_the_figures(page, reviews, tmp_path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a copy without review text").click()
    download.value.save_as(copy := tmp_path / "copy.html")
    assert not any(text[:40] in copy.read_text() for text in reviews["text"])
    other = page.context.browser.new_page()
    other.goto(copy.as_uri())
    assert other.inner_text("#problems") == page.inner_text("#problems")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.67, 0.4, 0.45], "By week, the positive share ranges from 40% to 67%"),
        ([0.5, 0.4, 0.45], "No change over time"),
        ([], "No change over time"),
    ],
)
def test_wide_swings_are_not_called_ordinary(page, values, expected):
    points = [{"share": {"value": v, "low": v - 0.08, "high": v + 0.08}} for v in values]
    scripts = ROOT / "sdams_spark/insights/page/templates"
    source = "".join((scripts / name).read_text() for name in ("elements.js", "summary.js"))
    call = "return noChange({course: () => ({period: 'week', points})})"
    assert page.evaluate(f"points => {{{source}; {call}}}", points).startswith(expected)
