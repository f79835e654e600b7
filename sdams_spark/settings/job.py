"""A job's settings: the whole config file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator

from sdams_spark.common.errors import InputError
from sdams_spark.settings import sections
from sdams_spark.settings.inputs import Input, ReadOptions, domain_name
from sdams_spark.settings.methods import METHODS, SdamsSettings, SsFeSettings
from sdams_spark.settings.sections import OneOrMore, Section, flag

INPUT_KEYS = ("labeled", "unlabeled", "input", "check")
ONLY_DOMAIN = "reviews"
"""For data that is given with no domain."""
NO_GUIDANCE = {"words": None, "themes": None, "coded": (), "only_given_themes": False}
"""The settings that name what the user teaches, when there is nothing."""
_INPUT = "DOMAIN=PATH"


class Settings(Section):
    """Everything that a flag or the config file can set."""

    store: str | None = flag(None, "The store: a folder or a URI.", "DIR")
    run: str | None = flag(None, "Use this published run, not the live one.", "RUN")
    output: str | None = flag(None, "A folder for the results, or one file: .csv or .xlsx.", "PATH")
    domain: str | None = flag(None, "The domain.", "DOMAIN")
    keep: int | None = flag(None, "How many runs to keep.", "N", ge=1)
    to: str | None = flag(None, "By default, the run that the live one replaced.", "RUN")
    tag: str | None = flag(None, "A name by which to find this run in `status`.", "TEXT")
    method: str = next(iter(METHODS))
    words: str | None = flag(None, "Your own terms and their polarity.", "FILE.csv")
    themes: str | None = flag(None, "Your own themes.", "FILE.csv")
    coded: OneOrMore[str] = flag((), "Reviews coded by theme.", "FILE")
    only_given_themes: bool = flag(False, 'Count only your themes, and "Other".')
    count: int | None = flag(None, "How many reviews in all.", "N", ge=1, le=100_000)
    target: tuple[str, ...] = flag((), "Train only this domain.", "DOMAIN")
    append: bool = flag(False, "Add the inputs to the stored reviews, not in place of them.")
    graph: bool = flag(True, "Parse nothing: quicker, and a little less accurate.")
    force: bool = flag(False, "Publish even if a gate objects.")
    overwrite: bool = flag(False, "Replace what is at --output, unless it is an input.")
    show_personal_data: bool = flag(False, "Do not mask names, addresses and numbers.")
    seed: int = flag(0, "Decides every sample and split.", ge=0, lt=2**31)
    read: ReadOptions = ReadOptions()
    labeled: tuple[Input, ...] = flag((), "Reviews with labels or ratings.", _INPUT)
    unlabeled: tuple[Input, ...] = flag((), "Reviews whose labels, if any, are ignored.", _INPUT)
    input: tuple[Input, ...] = flag((), "The reviews.", _INPUT)
    check: tuple[Input, ...] = flag((), "Labeled reviews on which accuracy must not drop.", _INPUT)
    parse: sections.ParseSettings = sections.ParseSettings()
    sdams: SdamsSettings = SdamsSettings()
    ss_fe: SsFeSettings = SsFeSettings()
    encoder: sections.EncoderSettings = sections.EncoderSettings()
    llm: sections.LlmSettings = sections.LlmSettings()
    limits: sections.Limits = sections.Limits()
    gates: sections.Gates = sections.Gates()
    score: sections.ScoreSettings = sections.ScoreSettings()
    insights: sections.InsightsSettings = sections.InsightsSettings()
    alerts: sections.AlertsSettings = sections.AlertsSettings()
    spark: dict[str, str | int | float | bool] = Field(default={}, exclude=True)
    """Never stored, since properties can hold credentials."""

    def input_paths(self) -> list[str]:
        """Every file, folder and pattern that these settings name for reading."""
        inputs = (each for key in INPUT_KEYS for each in getattr(self, key))
        paths = [each.path for each in inputs if each.format != "table"]
        return paths + [path for path in (self.words, self.themes, *self.coded) if path]

    @field_validator("method")
    @classmethod
    def _is_registered(cls, name: str) -> str:
        if name not in METHODS:
            raise ValueError(f"'{name}' is not one of {', '.join(METHODS)}")
        return name

    @field_validator("target")
    @classmethod
    def _normalise_targets(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(domain_name, names)))

    @field_validator("spark", mode="before")
    @classmethod
    def _join_dotted_keys(cls, properties: Any) -> Any:
        """Under `[spark]`, `master` and `"spark.master"` are the same property."""
        if not isinstance(properties, dict):
            return properties
        return {f"spark.{k.removeprefix('spark.')}": v for k, v in _flattened(properties).items()}

    @model_validator(mode="before")
    @classmethod
    def _inherit_read_options(cls, values: Any) -> Any:
        """Each input starts from `[read]`, and may be written DOMAIN=PATH."""
        if not isinstance(values, dict) or not isinstance(read := values.get("read", {}), dict):
            return values
        lists = (key for key in INPUT_KEYS if isinstance(values.get(key), list | tuple))
        has_store = bool(values.get("store"))
        return values | {
            key: [_as_input(each, read, has_store or key != "input") for each in values[key]]
            for key in lists
        }


def load_settings(config: str | Path | None, overrides: Mapping[str, Any]) -> Settings:
    """The config file's settings, under `overrides`, whose keys may be dotted: `sdams.beta`."""
    values = _read_toml(Path(config)) if config else {}
    try:
        for key, value in _flattened(overrides).items():
            _override(values, key, value)
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ").rstrip(".")
        stop, place = "" if message.endswith("?") else ".", where and f" in {where}"
        raise InputError(f"Bad setting{place}: {message}{stop}") from error


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The config file '{path}' cannot be read: {error}.") from error


def _override(values: dict[str, Any], key: str, value: Any) -> None:
    section, dot, name = key.partition(".")
    if not dot:
        values[key] = value
        return
    tables = [values.setdefault(section, {})]
    if not isinstance(tables[0], dict):
        raise InputError(f"Bad setting: '{section}' is not a table, so it has no key '{name}'.")
    if section == "read":  # A flag also wins over an input's own setting.
        tables += [each for k in INPUT_KEYS for each in values.get(k, ()) if isinstance(each, dict)]
    rival = {"rating_column": "label_column", "label_column": "rating_column"}.get(name)
    for table in tables:
        table.pop(rival, None)
        table[name] = value


def _as_input(written: Any, read: dict[str, Any], needs_domain: bool) -> Any:
    """An input's keys, over those of `[read]`. With no stored models, any domain name will do."""
    if isinstance(written, str):
        domain, equals, path = written.partition("=")
        is_path_alone = read.get("domain_column") is not None or not equals
        written = {"path": written} if is_path_alone else {"domain": domain, "path": path}
    if not isinstance(written, dict):
        return written
    overruled = {"domain_column"} if written.get("domain") else set()
    if {"rating_column", "label_column"} & set(written):
        overruled |= {"rating_column", "label_column"}
    keys = {key: value for key, value in read.items() if key not in overruled} | written
    is_nameless = not keys.get("domain") and keys.get("domain_column") is None
    return keys | {"domain": ONLY_DOMAIN} if is_nameless and not needs_domain else keys


def _flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in _flattened(value).items()}
        else:
            flat[key] = value
    return flat
