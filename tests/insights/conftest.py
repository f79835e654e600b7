import io
from functools import partial

import pandas as pd
import pytest

from sdams_spark import api
from sdams_spark.cli import sample
from tests.browser import HOSTILE

THINGS = ("kettle", "blade", "oven", "pan", "lid")
REMARK = "Lidless 🙂 pots aside, the lid is superb <img/src=x onerror=window.broken=1>"
PERSONAL = "Écrivez à jo@example.com or call +44 20 7946 0958. The oven is terrible."
CAMPAIGN = "Avoid this dreadful place at all costs, they took my money and never answered, says {}."


@pytest.fixture(scope="package")
def reviews():
    """The demo's kitchen, whose Harbour has trouble with lids from September on; and some films."""
    kitchen, films = (pd.read_csv(io.StringIO(sample.as_csv(n))) for n in ("kitchen", "films"))
    rows = pd.concat(
        [kitchen.assign(kind="kitchen"), films[:30].assign(kind="films")], ignore_index=True
    )
    rows["shop"] = rows["shop"].replace({"Market": HOSTILE, "Old Town": "=1+1", "Station": "All"})
    rows.loc[rows.query("shop == 'Harbour'").index[::5], "shop"] = "HARBOUR"
    rows.loc[:2, "date"] = ["last week", "2042-05-01", "2025-02-30"]
    rows.loc[3:7, ["shop", "text", "rating", "date"]] = [" ", REMARK, 5, "2025-03-03"]
    rows.loc[8, ["text", "rating"]] = [PERSONAL, 1]
    copies = rows.query("kind == 'kitchen' and shop == 'All'").index[-12:]
    animals = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "jay", "koi", "owl", "yak"]
    rows.loc[copies, "text"], rows.loc[copies, "rating"] = list(map(CAMPAIGN.format, animals)), 1
    return rows


@pytest.fixture(scope="package")
def output(sdams, reviews, tmp_path_factory):
    """With no store and no ratings, and a theme for each thing."""
    folder = tmp_path_factory.mktemp("insights")
    reviews.to_csv(folder / "reviews.csv", index=False)
    pd.DataFrame({"theme": THINGS, "words": THINGS}).to_csv(folder / "themes.csv", index=False)
    flags = ["--domain-column", "kind", "--by", "shop", "--date-column", "date", "--no-ratings"]
    files = ["--input", folder / "reviews.csv", "--themes", folder / "themes.csv"]
    sdams("insights", *files, *flags, "--output", folder / "out")
    assert {each.name for each in folder.iterdir()} == {"reviews.csv", "themes.csv", "out"}
    return folder / "out"


@pytest.fixture(scope="package")
def sampled(output, trained, reviews, tmp_path_factory):
    """From Python, with the ratings that it finds itself, on a page too small for all reviews."""
    rows = reviews.query("kind == 'kitchen'").drop(columns="kind")
    rows = pd.concat([rows, rows[-1:].assign(text="<br>")])
    settings = {"themes": str(output.parent / "themes.csv"), "show_personal_data": True}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sdams_spark.insights.plan.MAX_SAMPLED", 600)
        patch.setattr("sdams_spark.insights.page.content._REVIEW_BYTES", 100_000)
        found = api.load(trained).insights(
            rows, "kitchen", by="shop", date_column="date", settings=settings
        )
    found.save(folder := tmp_path_factory.mktemp("sampled"))
    return folder


def read_table(folder, name, *index):
    """The kitchen's rows of one of the tables."""
    rows = pd.read_csv(folder / f"{name}.csv").query("domain == 'kitchen'")
    rows = rows.fillna(dict.fromkeys(("group", "period", "theme", "end", "stands_out"), ""))
    return rows.set_index(list(index)).sort_index() if index else rows


@pytest.fixture(scope="package")
def table(output):
    return partial(read_table, output)
