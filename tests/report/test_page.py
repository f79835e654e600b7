import re
import shutil

import pytest

from sdams_spark.report.page import render_report
from sdams_spark.store.model_record import UserWord
from tests.browser import HOSTILE, needs_browser, opened
from tests.helpers import domain_text, open_store, sample_rows, write_jsonl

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


def rendered(store, manifest):
    """With no samples and no graphs."""
    return render_report(store, manifest, list(map(domain_text, manifest.corpus.domains)))


def test_it_opens_with_trust_and_leaves_out_empty_sections(trained):
    store = open_store(trained)
    page = rendered(store, store.manifest())
    assert re.findall('<section id="(.*?)"', page) == ["accuracy", "words", "inputs", "details"]
    films = store.manifest().models["films"]
    assert f"{films.top_terms[0][0]} <small>{films.top_term_reviews[0][0]}</small>" in page
    assert "with no labels" not in page and "Your own words" not in page


def test_it_says_what_came_from_the_user_and_that_no_label_did(trained):
    store = open_store(trained)
    manifest = store.manifest()
    manifest.models["films"].labels_used = 0
    manifest.user_words = [UserWord(term="<b>sick", polarity="positive", domain="films")]
    page = rendered(store, manifest)
    assert page.count("with no labels") == page.count("Your own words") == 1
    assert "&lt;b&gt;sick <small>positive</small>" in page


@needs_browser
def test_in_a_browser(report):
    with opened(report) as page:
        page.select_option("#graph-domain", "kitchen")
        page.fill("#graph-search", "Sharp")
        assert page.text_content(".node.centre text") == "sharp"
        assert page.locator("line.opposite").count() and page.locator("line.coherent").count()
        page.locator(".node text").get_by_text("sturdy", exact=True).click()
        assert page.input_value("#graph-search") == "sturdy"
        page.fill("#graph-search", HOSTILE)
        assert HOSTILE in page.text_content("#graph-status") and not page.locator(".node").count()

        assert HOSTILE in page.text_content("#words") and REMARK in page.text_content("#flips")
        page.click("#similarity summary")
        assert page.locator(".legend").first.is_visible()
