"""Plants personal details, runs every command that shows text, and searches all that comes out."""

import csv
import html
import re
import shutil
import zipfile
from datetime import date, timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest

from sdams_spark.cli import sample
from sdams_spark.learn import domain_text
from sdams_spark.store.weights import StoredModel
from tests.alerts.servers import webhook

# Each sentence, and what must not be seen of it.
PLANTED = {
    "Marisol Quintanar was rude, and the refund is terrible.": "marisol quintanar",
    "The refund was awful, so I spoke to Mr. Vantongeren.": "vantongeren",
    "my name is jennifer kowalczyk and the refund is bad.": "jennifer kowalczyk",
    "The refund is awful, write to zorbell.quaye@examplemail.org.": "zorbell quaye examplemail",
    "Bad refund, I am wendrick (at) examplepost (dot) com.": "wendrick examplepost",
    "The refund to 4539 1488 0343 6467 was terrible.": "4539.1488 0343.6467",
    "A poor refund on card 5425233430109903.": "542523343",
    "A bad refund to DE89 3704 0044 0532 0130 00.": "3704.0044 0532.0130",
    "The refund is poor, call +44 20 7946 0958 or (415) 555-0132.": "7946.0958 555.0132",
    "Booking ref X7K9PQ, order 112-4839201-5573920: a terrible refund.": "x7k9pq 4839201 5573920",
    "The refund is bad. Frau Oberlechner, Telefon 030 90182736.": "oberlechner 90182736",
    "The refund is bad. Appelez le 06.12.34.56.78.": "12.34.56.78",
    "The refund is bad. 電話は０９０－１２３４－５６７８です。": "１２３４ 1234.5678",
}
SECRETS = re.compile("|".join(rf"(?<![\d.]){s}" for s in " ".join(PLANTED.values()).split()), re.I)
ADDED = re.compile("sentiment_|theme|aspect")


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    """Four weeks. The details are in a quarter of the complaints, and in all of the last day's."""
    path, rng = tmp_path_factory.mktemp("planted") / "reviews.csv", np.random.default_rng(0)
    rows = []
    for at, (text, stars) in enumerate(sample.reviews("kitchen", 600)):
        is_planted = at < 60 or (stars < 3 and rng.random() < 0.25)
        detail = list(PLANTED)[at % len(PLANTED)] if is_planted else ""
        day = date(2026, 3, 28) - timedelta(0 if at < 60 else 1 + at % 27)
        rows.append((f"{detail} {text}".strip(), 1 if at < 60 else stars, day))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("text", "rating", "date"), *rows, ("", 1, next(iter(PLANTED)), 0)]
        )
    return path


@pytest.fixture(scope="module")
def store(sdams, reviews):
    told = sdams("run", "--store", reviews.parent / "store", f"--labeled=shop={reviews}")
    assert not found_in(told.out + told.err)
    return reviews.parent / "store"


def found_in(text):
    text = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), html.unescape(text))
    return set(SECRETS.findall(text))


def unpacked(path):
    """All that a file or a folder holds, but for the input's own columns."""
    if path.is_dir():
        return "\n".join(unpacked(each) for each in path.iterdir() if each.name[0] not in "._")
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        own = table.column_names if "excerpt" in table.column_names else []
        return str(table.select(own or list(filter(ADDED.match, table.column_names))).to_pydict())
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return "\n".join(book.read(name).decode() for name in book.namelist())
    return path.read_text("utf-8")


def shown_by(sdams, call, store, reviews, folder, *more):
    folder.mkdir(exist_ok=True)
    places = {"S": f"--store={store}", "I": f"--input=shop={reviews}", "FILE": str(reviews)}
    places |= {"D": "--domain=shop", "TEXT": " ".join(PLANTED)}
    words = (
        places.get(word) or word.replace("OUT", f"--output={folder}/out") for word in call.split()
    )
    told = sdams(*words, *more)
    return told.out + told.err + unpacked(folder)


@pytest.mark.parametrize(
    "call",
    [
        "insights I OUT --date-column=date",
        "insights S I OUT --no-quotes",
        "themes S I OUT",
        "aspects S I OUT",
        "sample I OUT.xlsx --count=100",
        "suggest S D OUT.csv --count=20",
        "export themes S D OUT.csv",
        "export lexicon S D OUT.csv",
        "export graph S D OUT.csv",
        "report S OUT.html",
        "status S --json",
        "explain S D TEXT",
        "evaluate S I",
        "inspect FILE",
    ],
)
def test_no_output_holds_a_detail(sdams, store, reviews, tmp_path, call):
    if call.startswith("suggest"):  # It needs reviews that have no label.
        store = shutil.copytree(store, tmp_path / "store")
        sdams("refresh", "--store", store, f"--unlabeled=shop={reviews}", "--no-graph", "--force")
    assert not found_in(shown_by(sdams, call, store, reviews, tmp_path / "shown"))


def test_no_alert_holds_a_detail(sdams, store, reviews, tmp_path):
    with webhook() as (url, messages):
        call = f"alerts S I --date-column=date --json --notify={url}"
        shown = shown_by(sdams, call, store, reviews, tmp_path)
    assert messages and not found_in(shown + str(messages))


def test_the_stores_report_and_set_aside_rows_hold_none(store):
    (report,), (aside,) = store.glob("runs/*/*.html"), store.glob("corpora/*/set_aside")
    assert "[name] was rude" in unpacked(aside)
    assert not found_in(unpacked(report) + unpacked(aside))


def test_a_new_model_has_none_even_when_they_may_be_shown(sdams, store, reviews, tmp_path):
    for call in ("export lexicon S D OUT.csv", "export themes S D OUT.csv"):
        assert not found_in(shown_by(sdams, call, store, reviews, tmp_path, "--show-personal-data"))


def test_a_message_masks_the_cells_that_it_quotes(sdams, tmp_path):
    (path := tmp_path / "in.csv").write_text(
        "text,mail\nFine,zorbell@example.org\nBad,b@example.org\n"
    )
    call = ["inspect", path, "--label-column=mail"]
    assert "'[email]'" in sdams(*call, code=2).err
    assert "zorbell@" in sdams(*call, "--show-personal-data", code=2).err


def test_an_earlier_releases_model_is_masked_when_shown(
    sdams, store, reviews, tmp_path, monkeypatch
):
    store, stored = shutil.copytree(store, tmp_path / "store"), StoredModel.of
    with monkeypatch.context() as earlier:
        earlier.setattr(domain_text, "personal_terms", lambda terms, *_: np.zeros(len(terms), bool))
        older = {"is_without_personal_terms": False}
        earlier.setattr(StoredModel, "of", lambda *given, **more: stored(*given, **more | older))
        sdams("train", "--store", store, "--method=source-only", "--force")
    calls = ["report S OUT.html", "export lexicon S D OUT.csv", "explain S D TEXT"]
    for call in [*calls, "score S I OUT --top-terms=30"]:
        folder = tmp_path / call.split()[0]
        assert not found_in(shown_by(sdams, call, store, reviews, folder)), call
        folder = folder.with_suffix(".whole")
        assert found_in(shown_by(sdams, call, store, reviews, folder, "--show-personal-data")), call
