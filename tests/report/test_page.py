import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import sample_rows, write_jsonl

HOSTILE = "</script><img src=x onerror=window.broken=1>"
REMARK = "A zesty <img/src=x onerror=window.broken=1> one"


@pytest.fixture(scope="module")
def report(sdams, trained, tmp_path_factory):
    """The sample, a domain whose name holds markup, and a remark whose polarity flips."""
    folder = tmp_path_factory.mktemp("report")
    store = shutil.copytree(trained, folder / "store")
    rows = [
        row | {"domain": name, "text": f"{row['text']} {REMARK * (row['rating'] in ratings)}"}
        for name, ratings, seed in ((HOSTILE, (4, 5), 3), ("plain", (1, 2), 4))
        for row in sample_rows("books", 300, seed=seed)
    ]
    inputs = ["--labeled", write_jsonl(folder / "rows.jsonl", rows), "--domain-column", "domain"]
    sdams("run", "--store", store, "--append", *inputs)
    sdams("report", "--store", store, "--output", folder / "report.html")
    return folder / "report.html"


def test_users_text_is_escaped(report):
    page = report.read_text()
    assert "<img" not in page and "&lt;/script&gt;&lt;img" in page and "A zesty &lt;img" in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
@pytest.mark.parametrize("width", [1280, 375])
def test_in_a_browser(report, width):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, problems, requests = (
            browser.new_page(viewport={"width": width, "height": 800}),
            [],
            [],
        )
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())

        page.select_option("#graph-domain", "kitchen")
        page.fill("#graph-search", "Sharp")
        assert page.text_content(".node.centre text") == "sharp"
        assert page.locator("line.opposite").count() and page.locator("line.coherent").count()
        page.locator(".node text").get_by_text("sturdy", exact=True).click()
        assert page.input_value("#graph-search") == "sturdy"
        page.fill("#graph-search", HOSTILE)
        assert HOSTILE in page.text_content("#graph-status") and not page.locator(".node").count()

        assert HOSTILE in page.text_content("#words") and REMARK in page.text_content("#flips")
        assert page.evaluate("window.broken") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (problems, requests) == ([], [report.as_uri()])
