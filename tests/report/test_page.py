import random
import re
import shutil

import pytest

from sdams_spark import api
from sdams_spark.report.page import render_report
from sdams_spark.report.words import grammar_data
from sdams_spark.store.manifest import UserWord
from sdams_spark.text.languages import LANGUAGES, load_language
from sdams_spark.text.terms.specs import current_spec
from sdams_spark.text.terms.term import GLUE
from tests.browser import HOSTILE, NARROW, needs_browser, opened
from tests.helpers import domain_text, open_store, sample_rows, write_jsonl

REMARK = "A zesty <img/src=x onerror=window.broken=1> one"
LONG = "overcomplicated"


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
    return folder / "report.html"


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
    sections = ["accuracy", "words", "lookup", "differences", "inputs", "details"]
    assert re.findall('<section id="(.*?)"', page) == sections
    films = store.manifest().models["films"]
    assert f"{films.top_terms[0][0]} <small>{films.top_term_reviews[0][0]}</small>" in page
    assert "with no labels" not in page and "Your own words" not in page


def test_it_says_what_each_model_did_and_did_not_learn_from(trained):
    store = open_store(trained)
    manifest = store.manifest()
    manifest.models["films"].labels_used, manifest.models["films"].trained_in = 0, "earlier"
    manifest.user_words = [UserWord(term="sick", polarity="positive")]
    page = rendered(store, manifest)
    assert page.count("with no labels") == page.count("before your words were given") == 1
    assert "Your own words" not in page


def test_a_card_tells_a_measured_accuracy_from_an_estimate_and_says_that_labels_are_pooled(trained):
    store = open_store(trained)
    cards = dict(
        re.findall(
            r"<article>\s*<h3>(\w+) <small>(.*?)</article>", rendered(store, store.manifest()), re.S
        )
    )
    assert "Not measured" in cards["films"] and "labels it had not seen" not in cards["films"]
    assert "Not measured" not in cards["books"] and "labels it had not seen" in cards["books"]
    assert "is estimated at" in cards["films"] and "is estimated at" not in cards["books"]
    assert all("labels are pooled" in card for card in cards.values())


def test_after_an_append_it_lists_all_that_was_read_and_marks_the_users_words(report):
    page, store = report.read_text(), open_store(report.parent / "store")
    reviews = sum(each.reviews for each in store.manifest().corpus.domains.values())
    inputs = words_of(page, "inputs")
    assert f"in 2 runs: {reviews:,} kept" in inputs
    assert "sample.jsonl" in inputs and "rows.jsonl" in inputs
    assert re.search(r"sturdy \+[\d.]+ to \+0.00, yours", words_of(page, "changes"))
    assert re.search(
        r"\d+ weights moved in kitchen. The 8 that moved most", words_of(page, "changes")
    )
    assert words_of(page, "words").count("Your own words: sturdy neutral") == 1


def phrases_in(code):
    """Short runs of the language's opinion words, negators and the like."""
    rng, language = random.Random(0), load_language(code)
    lists = [list(language.seeds), list(language.phrases()), list(language.seeds), list(",.!")]
    lists += [(*language.negators, *language.word_negators, *language.clause_negators) or ["?"]]
    lists += [["isn't", "l'hôtel", "beğenmedim", "ga", "ёлка", "2/5", ":)", "👍", "constructor"]]
    return [
        " ".join(rng.choice(rng.choice(lists)) for _ in range(rng.randint(1, 7)))
        for _ in range(150)
    ]


def assert_the_page_finds_the_models_terms(page):
    for code in LANGUAGES:
        spec, phrases = current_spec(code), phrases_in(code)
        found = page.evaluate(
            "([phrases, grammar]) => phrases.map((each) => (search.value = each, [...termsOf(typed(), grammar).terms]))",
            [phrases, grammar_data(spec)],
        )
        for phrase, terms in zip(phrases, found, strict=True):
            expected = {str(term): by for term, by in spec.terms(phrase).items()}
            assert {term.replace(GLUE, " "): by for term, by in terms} == pytest.approx(expected), (
                phrase
            )


def assert_the_lookup_agrees_with_explain(page, models):
    def cells(table):
        return dict(row.split("\t")[:2] for row in table.locator("tbody tr").all_inner_texts())

    for typed in (
        "Sharp",
        "isn't  comfortable",
        "excellent blade",
        "a bit dull but superb",
        "abysmal",
    ):
        page.fill("#word", typed)
        tables = page.locator("#lookup-tables table").all()
        shown = {table.locator("caption").inner_text(): cells(table) for table in tables}
        for domain in ("kitchen", "books"):
            explained = models.explain(domain, typed)
            score = cells(page.locator("#lookup-scores"))[domain]
            assert float(score) == pytest.approx(explained.score, abs=0.01)
            for each in explained.terms:
                assert float(shown[each.term][domain]) * each.value >= 0
                if " " not in typed:
                    assert float(shown[each.term][domain]) == pytest.approx(each.value, abs=0.006)
    page.fill("#word", "excellent blade")
    assert "negated" not in page.text_content("#lookup-tables")
    page.fill("#word", "sturdy")
    assert cells(page.locator("#lookup-tables table").first)["kitchen (your word)"] == "0.00"


@needs_browser
def test_in_a_browser(report):
    models = api.load(report.parent / "store")
    with opened(report) as page:
        assert_the_page_finds_the_models_terms(page)
        assert_the_lookup_agrees_with_explain(page, models)

        page.fill("#word", "gripping")
        page.select_option("#graph-domain", "kitchen")
        assert page.locator(".node").count() > 1
        page.fill("#word", "sharp")
        assert page.locator("line.opposite").count() and page.locator("line.coherent").count()
        labels = dict(each.rsplit(" ", 1) for each in page.locator(".node").all_text_contents())
        assert float(labels["not comfortable"]) < 0 and LONG in labels
        for phrase, shown in labels.items():
            expected = sum(each.value for each in models.explain("kitchen", phrase).terms)
            assert float(shown) == pytest.approx(expected, abs=0.0051)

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
        assert HOSTILE in page.text_content("#words") and REMARK in page.text_content(
            "#differences"
        )
