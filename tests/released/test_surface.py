"""What the manual of release 0.3 shows still runs. `surface.json` has its flags, keys and jobs."""

import inspect
import json
from pathlib import Path

import pytest

from sdams_spark import api, cli, ml
from sdams_spark.settings.job import Settings, load_settings
from tests.helpers import ROOT

SURFACE = json.loads((Path(__file__).parent / "0.3/surface.json").read_text())
COLUMNS = "domain_column text_column use_title"
# The function, the most arguments that the manual gives by position, and those that it names.
CALLS = [
    (api.insights, 1, f"by date_column rating_column {COLUMNS}"),
    (api.fit, 2, "store settings"),
    (api.fit, 0, "unlabeled"),
    (api.load, 2, "spark settings"),
    (api.Models.score, 3, ""),
    (api.Models.explain, 3, ""),
    (api.Models.lexicon, 3, ""),
    (api.Models.transform, 3, COLUMNS),
    (api.Models.themes, 3, COLUMNS),
    (api.Models.aspects, 3, COLUMNS),
    (api.Models.insights, 3, f"by date_column rating_column {COLUMNS}"),
    (api.Models.alerts, 3, f"date_column by period as_of since {COLUMNS}"),
    (ml.Sdams, 0, "textCol domainCol labelCol method store settings"),
    (ml.SdamsModel, 1, "textCol domainCol domain"),
]
FIELDS = {
    api.Sentiment: "label score probability",
    api.Explanation: "score intercept terms",
    api.Contribution: "term value from_global from_sources from_target",
}


def test_every_flag_and_choice():
    for command, flags in SURFACE["commands"].items():
        by_flag = {flag: each for each in cli.sdams.commands[command].params for flag in each.opts}
        for flag, choices in flags.items():
            assert set(choices) <= set(getattr(by_flag[flag].type, "choices", ())), flag


def test_every_config_key_is_taken_with_its_old_default():
    assert load_settings(None, SURFACE["settings"]) == Settings()


def test_every_job():
    assert set(SURFACE["jobs"]) <= {path.name for path in ROOT.glob("jobs/*.py")}


@pytest.mark.parametrize(("function", "by_position", "by_name"), CALLS)
def test_every_call(function, by_position, by_name):
    inspect.signature(function).bind(*[None] * by_position, **dict.fromkeys(by_name.split()))


def test_every_result_and_error():
    for result, names in FIELDS.items():
        assert set(names.split()) <= set(inspect.signature(result).parameters)
    assert issubclass(api.InputError, api.SdamsError) and issubclass(api.GateError, api.SdamsError)
