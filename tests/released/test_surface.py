"""What was written against any release still runs."""

import inspect
import json
from operator import attrgetter
from pathlib import Path

import pytest

import sdams_spark
from sdams_spark import api, cli, ml
from sdams_spark.settings.job import Settings, load_settings
from tests.helpers import ROOT


@pytest.fixture(params=["0.1", "0.2"])
def surface(request):
    return json.loads((Path(__file__).parent / request.param / "surface.json").read_text())


def test_every_flag_and_choice(surface):
    for command, flags in surface["commands"].items():
        by_flag = {flag: each for each in cli.sdams.commands[command].params for flag in each.opts}
        for flag, choices in flags.items():
            assert set(choices or ()) <= set(getattr(by_flag[flag].type, "choices", ())), flag


def test_every_config_key_is_taken_with_its_old_default(surface):
    assert load_settings(None, surface["settings"]) == Settings()


def test_every_public_name_and_job(surface):
    for module, names in surface["names"].items():
        assert set(names) <= set({"api": api, "ml": ml}[module].__all__)
    assert set(surface["jobs"]) <= {path.name for path in ROOT.glob("jobs/*.py")}


def test_every_call(surface):
    for name, then in surface["calls"].items():
        now = inspect.signature(attrgetter(name)(sdams_spark))
        positional = [each for each, kind, _ in then if kind == "POSITIONAL_OR_KEYWORD"]
        assert list(now.parameters)[: len(positional)] == positional, name
        named = [(each, has_default) for each, kind, has_default in then if kind != "VAR_KEYWORD"]
        now.bind(**{each: None for each, _ in named})
        now.bind(**{each: None for each, has_default in named if not has_default})
