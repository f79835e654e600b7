from pathlib import Path

import pytest

from sdams_spark.common.errors import InputError
from sdams_spark.settings.job import load_settings
from tests.helpers import ROOT


def load(tmp_path, text, **overrides):
    (tmp_path / "job.toml").write_text(text)
    return load_settings(tmp_path / "job.toml", overrides)


@pytest.mark.parametrize("config", sorted((ROOT / "conf").glob("*.toml")), ids=lambda p: p.name)
def test_the_example_configs_are_valid(config):
    assert load_settings(config, {}).store


def test_an_input_splits_at_its_first_equals_sign():
    (source,) = load_settings(None, {"labeled": [" Books & CDs =reviews/dt=2026-01-01"]}).labeled
    assert (source.domain, source.path) == ("books & cds", "reviews/dt=2026-01-01")
    (source,) = load_settings(None, {"labeled": ["a/dt=1"], "read.domain_column": "shop"}).labeled
    assert (source.domain, source.path) == (None, "a/dt=1")


def test_flags_win_over_an_inputs_settings_which_win_over_the_shared_ones(tmp_path):
    text = """
        read = {encoding = "latin-1", text_column = "shared", title_column = "shared"}
        labeled = [{domain = "a", path = "p", text_column = "own", title_column = "own"}]
    """
    (source,) = load(tmp_path, text, **{"read.title_column": "flag"}).labeled
    assert (source.encoding, source.text_column, source.title_column) == (
        "iso8859-1",
        ("own",),
        "flag",
    )


def test_spark_properties_are_passed_on_and_never_stored(tmp_path):
    settings = load(tmp_path, '[spark]\ndriver.memory = "8g"\n"spark.hadoop.key" = "secret"')
    assert settings.spark == {"spark.driver.memory": "8g", "spark.hadoop.key": "secret"}
    assert "secret" not in settings.model_dump_json()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metod = 'sdams'", "did you mean 'method'"),
        ("[sdams]\nbetta = 1", "did you mean 'beta'"),
        ("[[labeled]]\ndomain = 'a'\npth = 'p'", "did you mean 'path'"),
        ("[sdams]\nbeta = -1", "sdams.beta"),
        ("labeled = ['reviews.csv']", "DOMAIN=PATH"),
        ("read.encoding = 'klingon'", "windows-1252"),
        ("store = ", "cannot be read"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_some_keys_take_one_value_or_a_list():
    one = load_settings(None, {"coded": Path("a.csv"), "read.text_column": 2, "alerts.notify": "u"})
    assert (one.coded, one.read.text_column, len(one.alerts.notify)) == (("a.csv",), ("2",), 1)
    assert load_settings(None, {"coded": [Path("a.csv"), "b.csv"]}).coded == ("a.csv", "b.csv")
