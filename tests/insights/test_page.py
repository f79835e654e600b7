import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import HOSTILE, NARROW, WIDE, needs_browser, opened, serious_faults
from tests.helpers import ROOT
from tests.insights.conftest import REMARK, read_table

pytestmark = needs_browser


@pytest.fixture(scope="module")
def browsed(output):
    with opened(output / "index.html") as page:
        yield page
        visit(page)


@pytest.fixture
def page(browsed):
    return visit(browsed)


@pytest.fixture(params=["unrated", "unrated, one group", "rated and sampled"])
def shown(request, browsed, output, sampled):
    """A page, its folder, and the group that it is narrowed to."""
    if request.param == "rated and sampled":
        other = browsed.context.browser.new_page()
        other.goto((sampled / "index.html").as_uri())
        return other, sampled, ""
    return browsed, output, "Harbour" * ("group" in request.param)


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


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, pd.read_csv(download.value.path())


def listed_rows(page):
    return downloaded(page, page.locator("#reviews").get_by_role("button", name="Download CSV"))


def counted_in_tables(folder, link):
    """The reviews that a link should open, and all reviews of its group and span."""
    asked = {key: value for key, (value,) in parse_qs(urlsplit(link).fragment).items()}
    first, _, last = asked.get("period", "").removeprefix("month-").partition("_")

    def rows(name):
        table = read_table(folder, name)
        return table[
            (table["group"] == asked.get("group", ""))
            & table["period"].between(first, last or first)
        ]

    reviews = rows("summary")["reviews"]
    if "theme" in asked:
        return rows("aspects").query("topic == @asked['theme']")[asked["side"]].sum(), reviews.sum()
    share = rows("summary")["positive_share"] if "side" in asked else 1
    return round((reviews * share).sum()), reviews.sum()


def test_every_number_in_the_summary_is_in_the_tables_and_opens_its_reviews(shown, output, reviews):
    page, folder, group = shown
    visit(page, f"group={group}")
    text = re.sub(r"“.*?”|\w+ 2025", "", page.inner_text("#summary").replace(HOSTILE, ""))
    hrefs = "links => links.map(each => each.href)"
    links = page.locator("#summary a[href*='show=reviews']").evaluate_all(hrefs)
    counts = {link: counted_in_tables(folder, link) for link in links if "campaign" not in link}
    complaints = [counts[link] for link in counts if "side=negative" in link]

    total = read_table(folder, "summary", "group", "period").loc[group, ""]
    expected = [f"{total.reviews:,}", f"{total.positive_share:.0%}"]
    if folder == output:
        assert "unchecked" in text
        expected += [f"{total.low:.0%}", f"{total.high:.0%}"]
    else:
        expected += [f"{reviews.groupby('kind')['rating'].mean()['kitchen']:.2f}"]
    expected += re.findall(r"(\d+) reviews, all or most at All, are near copies", text)
    expected += [f"{part / whole:.0%}" for part, whole in complaints]
    problems = cells(page, "#problems")
    assert [int(row[2]) for row in problems[: len(complaints)]] == [n for n, _ in complaints]
    if (tied := sum(row[0] == "=1" for row in problems)) > 4:
        expected += [str(tied - 3)]
    expected += [] if tied else [problems[0][3].lstrip("+")]
    expected += [cells(page, "#groups")[0][0], "4"] if group else []  # Its place, of four.
    (change,) = read_table(folder, "changes").itertuples()
    moved = [f"{change.before:.0%}", f"{change.after:.0%}"]
    assert re.findall(r"\d(?:[\d,.]*\d)?%?", text) == expected + moved
    assert cells(page, "#changes .story")[0][1:] == moved

    behind = page.locator("#changes .story tbody tr").first.locator("a").evaluate_all(hrefs)
    counts |= {link: counted_in_tables(folder, link) for link in behind}
    for link, (count, _) in counts.items():
        visit(page, urlsplit(link).fragment)
        said, held = page.inner_text("#reviews > p"), len(listed_rows(page)[1])
        assert said.startswith(f"{count:,} reviews")
        assert held == count or (folder != output and f"of which {held} are in" in said)
    assert [f"{n / whole:.0%}" for n, whole in map(counts.get, behind)] == moved
    visit(page, f"group={change.group}&theme={change.theme}" + "&show=reviews" * bool(change.theme))
    assert page.locator("svg .level").all_text_contents() == moved


def test_a_themes_impact_is_the_tables(shown, output):
    page, folder, group = shown
    visit(page, f"show=reviews&theme=lid&group={group}")
    own = read_table(folder, "themes", "group", "theme").loc[group, "lid"]
    found = re.findall(r"-?[\d.]+", page.inner_text(".tile:last-child").replace("−", "-"))
    unit = 100 if folder == output else 1
    expected = unit * own[["impact", "impact_low", "impact_high"]]
    assert list(map(float, found)) == pytest.approx(list(expected), abs=0.0007 * unit)


def test_what_to_fix_now_goes_by_the_latest_reviews(page):
    expect(page.locator("#problems")).to_contain_text("reviews of May 2025 to December 2025")
    (_, name, recent, _, always), *_ = cells(page, "#problems")
    assert name == "lid" and int(recent) < int(always)
    page.select_option("[name=period]", label="Q1 2025")
    expect(page.locator("#summary")).to_contain_text("are tied for first")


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
    page.locator("#changes .story a").nth(1).focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Complaints about “lid”")
    expect(page.locator("h1")).to_be_focused()
    marked = [each.locator("mark").all_inner_texts() for each in page.locator("blockquote").all()]
    assert len(marked) == 20 and all("lid" in " ".join(marks) for marks in marked)
    assert serious_faults(page) == []

    name, rows = listed_rows(page)
    assert name == "kitchen-harbour-september-2025-to-december-2025-complaints-about-lid.csv"
    assert str(len(rows)) == page.locator(".tile.negative strong").inner_text()
    assert (rows["shop"] == "Harbour").all() and rows["date"].min() >= "2025-09"
    assert rows["text"].tolist() == reviews["text"][rows["row"] - 1].tolist()

    expect(page.locator("#reviews")).to_contain_text("The first 20 are shown")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".review").count() == len(rows)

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


def test_any_of_several_words_matches_and_has_a_trend(page, reviews):
    visit(page, 'show=reviews&word=oven, "the pan"')
    kitchen = reviews.query("kind == 'kitchen'")
    found = kitchen[kitchen["text"].str.contains(r"(?i)\boven|\bthe pan")]
    expect(page.locator("#reviews")).to_contain_text(
        f"{len(found)} reviews with “oven” or “the pan”"
    )
    page.click("#trend summary")
    assert cells(page, "#trend")[0][:2] == [
        "December 2025",
        str(found["date"].str.startswith("2025-12").sum()),
    ]


@pytest.mark.parametrize("part", ["theme", "group", "period", "domain"])
def test_an_address_that_names_nothing_says_so(page, part):
    visit(page, f"show=reviews&side=negative&{part}=gone")
    expect(page.locator("main")).to_contain_text(f"This page has no {part} “gone”")
    assert not page.locator(".review").count()


def test_wishes_are_shown_apart(page, output, table, tmp_path):
    text = (output / "index.html").read_text()
    wishing = re.sub(r'"kind":"subject"(,[^{}]*"name":"pan")', r'"kind":"wish"\1', text)
    (tmp_path / "index.html").write_text(wishing)
    other = page.context.browser.new_page()
    other.goto((tmp_path / "index.html").as_uri())
    asking = table("themes", "group", "theme").loc["", "pan"]["reviews"]
    assert cells(other, "#wishes") == [["1", "pan", str(asking)]]
    assert "pan" not in [row[1] for row in cells(other, "#problems")]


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
    assert re.search(r"Harbour\s+\d+ reviews", page.inner_text("#groups"))
    page.locator("nav").get_by_role("button", name="How the groups compare").press("Enter")
    expect(page.locator("#groups h2")).to_be_focused()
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
    source = "".join((scripts / name).read_text() for name in ("elements.js", "changes.js"))
    call = "return noChange({course: () => ({period: 'week', points})})"
    assert page.evaluate(f"points => {{{source}; {call}}}", points).startswith(expected)
