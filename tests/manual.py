"""The manual's examples, ready to run."""

import io
import re
import shlex

import pandas as pd

from sdams_spark.cli import sample
from tests.helpers import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def readme_commands(folder):
    """The arguments of each `sdams` command, to run in a folder with the reader's own files.

    Any other file that a command reads must have been written by an earlier one.
    """
    comments = pd.read_csv(io.StringIO(sample.as_csv("kitchen")))
    comments[:400].to_excel(folder / "comments.xlsx", index=False, engine="xlsxwriter")
    (folder / "daily").mkdir()
    comments[400:470].assign(date="2025-12-31").to_csv(folder / "daily/2025-12-31.csv", index=False)
    lines = "".join(blocks("README.md", "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sdams ")]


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
