"""The manual's commands and examples run, and its lists are complete."""

import re

import pandas as pd
import pytest
from pydantic import BaseModel

from sdams_spark.cli import sample
from sdams_spark.settings.job import Settings
from tests.helpers import ROOT
from tests.manual import (
    add_a_day,
    assert_both_paths_ran,
    blocks,
    fill_in_the_sheet,
    readme_commands,
)

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_readmes_commands_and_the_python_examples(sdams, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo = sdams("demo").out
    assert "synthetic" in demo and re.search(r"films +positive.*\n +kitchen +negative", demo)

    # `./submit.sh run` becomes `sdams run`, as after pip. test_installs.py runs it as written.
    commands = [words[1:] for words in readme_commands(tmp_path)]
    for command in commands:
        sdams(*command)
        fill_in_the_sheet(tmp_path)
    assert_both_paths_ran(tmp_path)
    assert pd.read_csv("insights/themes.csv").query("theme == 'Lids'")["estimate"].notna().any()

    add_a_day(tmp_path, "Its siren woke us.")
    second_night = {each[0]: sdams(*each).out for each in commands if "hotels=daily" in each}
    assert re.search("1 January 2026.*(siren|woke).*: 15 reviews", second_night["alerts"])
    assert len(pd.read_excel("scored.xlsx", engine="calamine")) == 100

    namespace = {}
    for example in blocks("docs/python.md", "python"):
        # The shared session's Java did not follow this test into its folder.
        exec(re.sub('"(?=demo-store|pipeline)', f'"{tmp_path}/', example), namespace)
    assert namespace["stage"].models.domains == list(sample.DOMAINS)


def test_every_setting_is_documented():
    page = "".join(page.read_text() for page in PAGES)
    for name, field in Settings.model_fields.items():
        keys = type(field.default).model_fields if isinstance(field.default, BaseModel) else ()
        assert f"`{name}`" in page or f"`[{name}]`" in page
        assert [key for key in keys if f"`{key}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
