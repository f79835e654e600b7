import csv
import re
import shutil

import pytest

from sdams_spark.report.page import render_report
from sdams_spark.store.model_record import UserWord
from tests.browser import HOSTILE, NARROW, needs_browser, opened
from tests.helpers import domain_text, open_store, sample_rows, write_jsonl

REMARK = "A zesty <img/src=x onerror=window.broken=1> one"
LONG, OWN = "overcomplicated", ("kitchen", "sturdy")


@pytest.fixture(scope="module")
def report(sdams, trained, tmp_path_factory):
    """The sample, and appended: a domain whose name holds markup, and a remark that flips."""
    folder = tmp_path_factory.mktemp("report")
    store = shutil.copytree(trained, folder / "store")
    rows = [
        row | {"domain": name, "text": f"{row['text']} {REMARK * (row['rating'] in ratings)}"}
        for name, ratings, seed in ((HOSTILE, (4, 5), 3), ("plain", (1, 2), 4))
        for row in sample_rows("books", 300, seed=seed)
    ]
    text = "Knife {} is sharp but not comfortable. It is sharp but {}."
    rows += [{"domain": "kitchen", "text": text.format(at, LONG), "rating": 2} for at in range(30)]
    inputs = ["--labeled", write_jsonl(folder / "rows.jsonl", rows), "--domain-column", "domain"]
    (folder / "words.csv").write_text("term,polarity,domain\nsturdy,neutral,kitchen\n")
    sdams("run", "--store", store, "--append", *inputs, "--words", folder / "words.csv")
    sdams("report", "--store", store, "--output", folder / "report.html")
    for name in ("kitchen", "books"):
        output = ["--output", folder / f"{name}.csv"]
        sdams("export", "lexicon", "--store", store, "--domain", name, *output)
    return folder / "report.html"


def exported(report, domain):
    with (report.parent / f"{domain}.csv").open(encoding="utf-8-sig") as file:
        return {
            row["term"] + " (negated)" * (row["negated"].lower() == "true"): float(row["weight"])
            for row in csv.DictReader(file)
        }


def words_of(page, section):
    found = re.search(f'<section id="{section}">(.*?)</section>', page, re.S)[1]
    return " ".join(re.sub("<.*?>", " ", found).split())


def rendered(store, manifest):
    """With no samples and no graphs."""
    return render_report(store, manifest, list(map(domain_text, manifest.corpus.domains)))


def test_users_text_is_escaped(report):
    page = report.read_text()
    assert "<img" not in page and "&lt;/script&gt;&lt;img" in page and "A zesty &lt;img" in page


def test_it_opens_with_trust_and_leaves_out_empty_sections(trained):
    store = open_store(trained)
    page = rendered(store, store.manifest())
    sections = ["accuracy", "words", "lookup", "inputs", "details"]
    assert re.findall('<section id="(.*?)"', page) == sections
    films = store.manifest().models["films"]
    assert f"{films.top_terms[0][0]} <small>{films.top_term_reviews[0][0]}</small>" in page
    assert "with no labels" not in page and "Your own words" not in page


def test_it_says_what_each_model_did_and_did_not_learn_from(trained):
    store = open_store(trained)
    manifest = store.manifest()
    for name, record in manifest.models.items():
        record.source_shares = {name: 1.0}
    manifest.models["films"].labels_used, manifest.models["films"].trained_in = 0, "earlier"
    manifest.user_words = [UserWord(term="sick", polarity="positive")]
    page = rendered(store, manifest)
    assert page.count("with no labels") == page.count("before your words were given") == 1
    assert "Your own words" not in page and "main sources" not in page


def test_after_an_append_it_lists_all_that_was_read_and_marks_the_users_words(report):
    page, store = report.read_text(), open_store(report.parent / "store")
    reviews = sum(each.reviews for each in store.manifest().corpus.domains.values())
    inputs = words_of(page, "inputs")
    assert f"in 2 runs: {reviews:,} kept" in inputs
    assert "sample.jsonl" in inputs and "rows.jsonl" in inputs
    assert re.search(r"sturdy \+[\d.]+ to \+0.00, yours", words_of(page, "changes"))
    assert words_of(page, "words").count("Your own words: sturdy neutral") == 1


@needs_browser
def test_in_a_browser(report):
    weights = {name: exported(report, name) for name in ("kitchen", "books")}
    with opened(report) as page:
        for typed, term in {
            "Sharp": "sharp",
            "isn't  comfortable": "comfortable (negated)",
            "sturdy": "sturdy",
        }.items():
            page.fill("#word", typed)
            table = page.locator("#lookup-tables table").first
            assert table.locator("caption").inner_text() == term
            rows = dict(row.split("\t")[:2] for row in table.locator("tbody tr").all_inner_texts())
            for domain, own in weights.items():
                shown = rows[f"{domain} (your word)" if (domain, term) == OWN else domain]
                assert float(shown) == pytest.approx(own.get(term, 0), abs=0.0051)

        page.select_option("#graph-domain", "kitchen")
        page.fill("#word", "sharp")
        assert page.locator("line.opposite").count() and page.locator("line.coherent").count()
        labels = dict(each.rsplit(" ", 1) for each in page.locator(".node").all_text_contents())
        assert float(labels["not comfortable"]) < 0 and LONG in labels
        for phrase, weight in labels.items():
            expected = weights["kitchen"].get(re.sub("^not (.*)", r"\1 (negated)", phrase), 0)
            assert float(weight) == pytest.approx(expected, abs=0.0051)

        page.set_viewport_size({"width": NARROW, "height": 800})
        page.wait_for_function(
            "() => document.getElementById('graph-drawing').viewBox.baseVal.width < 400"
        )
        frame = page.locator("#graph-drawing").bounding_box()
        for box in (each.bounding_box() for each in page.locator(".node text").all()):
            assert frame["x"] <= box["x"] <= frame["x"] + frame["width"] - box["width"]

        page.focus("#graph-domain")
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        assert page.input_value("#word") in labels.keys() - {"sharp"}
        assert page.locator(".node.centre:focus").count()
        for _ in page.locator(".node").all():
            page.keyboard.press("Tab")
        assert not page.locator(".node:focus").count()

        page.fill("#word", HOSTILE)
        assert HOSTILE in page.text_content("#lookup-status") and not page.locator(".node").count()
        assert HOSTILE in page.text_content("#words") and REMARK in page.text_content("#flips")
