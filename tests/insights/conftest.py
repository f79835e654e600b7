import io

import pandas as pd
import pytest

from sdams_spark.cli import sample
from tests.browser import HOSTILE

THINGS = ("kettle", "blade", "oven", "pan", "lid")
REMARK = "Lidless 🙂 pots aside, the lid is superb <img/src=x onerror=window.broken=1>"


@pytest.fixture(scope="package")
def reviews():
    """The demo's kitchen, whose Harbour has trouble with lids from September on; and some films."""
    kitchen, films = (pd.read_csv(io.StringIO(sample.as_csv(n))) for n in ("kitchen", "films"))
    rows = pd.concat(
        [kitchen.assign(kind="kitchen"), films[:30].assign(kind="films")], ignore_index=True
    )
    rows["shop"] = rows["shop"].replace({"Market": HOSTILE, "Old Town": "=1+1", "Station": "All"})
    rows.loc[rows.query("shop == 'Harbour'").index[::5], "shop"] = "HARBOUR"
    rows.loc[:2, "date"] = ["last week", None, "2025-02-30"]
    rows.loc[3:7, ["shop", "text", "rating", "date"]] = [" ", REMARK, 5, "2025-03-03"]
    return rows


@pytest.fixture(scope="package")
def output(sdams, reviews, tmp_path_factory):
    """With no store, and a theme for each thing."""
    folder = tmp_path_factory.mktemp("insights")
    reviews.to_csv(folder / "reviews.csv", index=False)
    pd.DataFrame({"theme": THINGS, "words": THINGS}).to_csv(folder / "themes.csv", index=False)
    flags = ["--domain-column", "kind", "--by", "shop", "--date-column", "date"]
    files = ["--input", folder / "reviews.csv", "--themes", folder / "themes.csv"]
    sdams("insights", *files, *flags, "--output", folder / "out")
    assert {each.name for each in folder.iterdir()} == {"reviews.csv", "themes.csv", "out"}
    return folder / "out"


@pytest.fixture(scope="package")
def table(output):
    """The kitchen's rows of one of the tables."""

    def read(name, *index):
        rows = pd.read_csv(output / f"{name}.csv").query("domain == 'kitchen'")
        rows = rows.fillna(dict.fromkeys(("group", "period", "theme", "end"), ""))
        return rows.set_index(list(index)).sort_index() if index else rows

    return read
