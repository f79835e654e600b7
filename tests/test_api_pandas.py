"""pandas objects and plain lists in the Python API."""

import shutil
import sys

import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.cli import sample
from sdams_spark.spark.local_data import as_pandas
from tests.operations.processes import succeed


@pytest.fixture(scope="module")
def models(spark, trained, tmp_path_factory):
    """From a copy, since `aspects` writes to its store."""
    return api.load(shutil.copytree(trained, tmp_path_factory.mktemp("pandas") / "store"))


def test_transform_keeps_the_index_the_order_and_the_types(models):
    frame = pd.DataFrame(
        {
            "Review": ["Dull and boring", None, "A lovely, wonderful plot", 7],
            "shop": pd.Categorical(["Books", "films", "films", "books"]),
            3: [{"any": "thing"}, 1.5, b"bytes", pd.Timestamp("2026-01-01")],
        },
        index=pd.Index(["z", "a", "a", "m"], name="id"),
    )
    scored = models.transform(frame, domain_column="shop")
    pd.testing.assert_frame_equal(scored[frame.columns].set_axis(frame.columns, axis=1), frame)
    assert scored["sentiment_label"].tolist()[:3] == ["negative", None, "positive"]
    assert scored["sentiment_score"].iloc[2] == models.score("films", frame["Review"][2:3])[0].score
    assert models.transform([], "films").columns[0] == "text"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (iter(["good", None]), {"text": ["good", None]}),
        (pd.Series(["good"], name="Q2"), {"text": ["good"]}),
        ([("good", 1), ("bad", 0)], {"text": ["good", "bad"], "label": [1, 0]}),
        ([{"body": "good", "stars": 5}], {"body": ["good"], "stars": [5]}),
    ],
)
def test_lists_become_tables(data, expected):
    assert as_pandas(data).to_dict("list") == expected


@pytest.mark.parametrize("data", ["reviews.csv", ["good", ("bad", 0)], [("a", "b", "c")], 3])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(TypeError):
        as_pandas(data)


def test_aspects_and_insights_of_a_pandas_table(models):
    texts = ["Nothing to say.", "The plot is wonderful, but the ending is terrible."] * 15
    frame = pd.DataFrame(
        {"text": texts, "shop": ["north", "south"] * 15}, index=range(130, 100, -1)
    )
    found = models.aspects(frame, "books")
    assert set(found.index) == set(frame.index[1::2])
    judged = found.loc[[129], ["aspect", "aspect_label"]].to_numpy().tolist()
    assert sorted(judged) == [["ending", "negative"], ["plot", "positive"]]

    page = models.insights(frame.set_index("shop"), "books", by="shop")
    assert {"north", "south"} <= set(page.summary["group"]) and "<iframe" in page._repr_html_()


def test_models_show_themselves_and_users_text_stays_text(models):
    shown = models._models.by_domain["books"]
    html = api.Models(type(models._models)("1", {"<b>&": shown}, None))._repr_html_()
    assert "&lt;b&gt;&amp;" in html and shown.record.top_terms[0][0] in html


@pytest.mark.slow
def test_a_plain_list_with_no_labels_and_no_session(tmp_path):
    (tmp_path / "texts").write_text("\n".join(text for text, _ in sample.reviews("books", 200, 0)))
    program = (
        "from sdams_spark.api import fit; models = fit(unlabeled=open('texts').readlines());"
        "print(*models.transform(['A wonderful book', 'A terrible book']).sentiment_label);"
        "print(*models.aspects(['The plot is wonderful.'] * 20).aspect_label[:1])"
    )
    done = succeed(sys.executable, "-c", program, cwd=tmp_path)
    assert (done.stdout.split(), done.stderr) == (["positive", "negative", "positive"], "")
