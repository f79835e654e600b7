"""The manual's examples, ready to run."""

import io
import re
import shlex

import pandas as pd

from sdams_spark import api
from sdams_spark.cli import sample
from tests.helpers import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def readme_commands(folder):
    """The words of each `sdams` or `./submit.sh` command. It puts the reader's files in `folder`.

    Any other file that a command reads must have been written by an earlier one.
    """
    comments = pd.read_csv(io.StringIO(sample.as_csv("kitchen")))
    comments[:400].to_excel(folder / "comments.xlsx", index=False, engine="xlsxwriter")
    (folder / "daily").mkdir()
    comments[400:470].assign(date="2025-12-31").to_csv(folder / "daily/2025-12-31.csv", index=False)
    for domain, columns in {"books": 2, "electronics": 2, "kitchen": 1}.items():
        reviews = pd.read_csv(io.StringIO(sample.as_csv(domain)))
        reviews.iloc[:200, :columns].to_csv(folder / f"{domain}.csv", index=False)
    lines = "".join(blocks("README.md", "sh")).replace("\\\n", "").splitlines()
    commands = [shlex.split(line, comments=True) for line in lines]
    assert {words[0] for words in commands} == {"make", "pip", "sdams", "./submit.sh"}
    return [words for words in commands if words[0] not in ("make", "pip")]


def assert_both_paths_ran(folder):
    assert "<html" in (folder / "insights/index.html").read_text()
    assert next(folder.glob("models/runs/*/report.html")).stat().st_size
    assert_the_target_was_learnt(folder)


def assert_the_target_was_learnt(folder):
    """Only the unlabeled kitchen reviews praise what is hot or sharp."""
    models, texts = api.load(folder / "models"), ["It gets hot.", "The blade is not sharp."]
    assert [each.label for each in models.score("kitchen", texts)] == ["positive", "negative"]
    assert models.score("electronics", texts)[0].label == "negative"


def add_a_day(folder, complaint):
    """The next day's export, in which half of the 30 reviews add this complaint."""
    day = pd.read_csv(io.StringIO(sample.as_csv("kitchen")))[470:].assign(date="2026-01-01")
    day.loc[::2, "text"] += f" {complaint}"
    day.to_csv(folder / "daily/2026-01-01.csv", index=False)


def fill_in_the_sheet(folder):
    """As the reader does between two commands, once `sample` has written one."""
    if (path := folder / "sheet.csv").exists():
        sheet = pd.read_csv(path, dtype=str)
        sheet["themes"] = ["Lids" if "lid" in text else "none" for text in sheet["text"]]
        sheet.to_csv(path, index=False)
