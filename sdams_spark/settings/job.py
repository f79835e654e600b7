"""A job's settings: the whole config file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator

from sdams_spark.common.errors import InputError
from sdams_spark.settings.inputs import Input, ReadOptions, domain_name
from sdams_spark.settings.methods import METHODS, SdamsSettings, SsFeSettings
from sdams_spark.settings.sections import (
    AlertsSettings,
    EncoderSettings,
    Gates,
    InsightsSettings,
    Limits,
    LlmSettings,
    ParseSettings,
    ScoreSettings,
    Section,
)

INPUT_KEYS = ("labeled", "unlabeled", "input", "check")
ONLY_DOMAIN = "reviews"
"""For data that is given with no domain."""
NO_GUIDANCE = {"words": None, "themes": None, "coded": (), "only_given_themes": False}
"""The settings that name what the user teaches, when there is nothing."""


class Settings(Section):
    """Everything that a flag or the config file can set."""

    store: str | None = None
    run: str | None = None
    output: str | None = None
    domain: str | None = None
    keep: int | None = Field(default=None, ge=1)
    to: str | None = None
    tag: str | None = None
    method: str = next(iter(METHODS))
    words: str | None = None
    themes: str | None = None
    coded: tuple[str, ...] = ()
    only_given_themes: bool = False
    count: int | None = Field(default=None, ge=1, le=100_000)
    target: tuple[str, ...] = ()
    append: bool = False
    graph: bool = True
    force: bool = False
    overwrite: bool = False
    show_personal_data: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)
    read: ReadOptions = ReadOptions()
    labeled: tuple[Input, ...] = ()
    unlabeled: tuple[Input, ...] = ()
    input: tuple[Input, ...] = ()
    check: tuple[Input, ...] = ()
    parse: ParseSettings = ParseSettings()
    sdams: SdamsSettings = SdamsSettings()
    ss_fe: SsFeSettings = SsFeSettings()
    encoder: EncoderSettings = EncoderSettings()
    llm: LlmSettings = LlmSettings()
    limits: Limits = Limits()
    gates: Gates = Gates()
    score: ScoreSettings = ScoreSettings()
    insights: InsightsSettings = InsightsSettings()
    alerts: AlertsSettings = AlertsSettings()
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

    @field_validator("coded", mode="before")
    @classmethod
    def _as_several(cls, paths: Any) -> Any:
        return list(map(str, [paths] if isinstance(paths, str | Path) else paths))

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
        inputs = {key: [_as_input(each, read) for each in values[key]] for key in lists}
        if "input" in inputs and not values.get("store"):  # With no models, any name will do.
            inputs["input"] = list(map(_with_a_domain, inputs["input"]))
        return values | inputs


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
        stop = "" if message.endswith("?") else "."
        raise InputError(
            f"Bad setting{f' in {where}' if where else ''}: {message}{stop}"
        ) from error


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


def _as_input(written: Any, read: dict[str, Any]) -> Any:
    if isinstance(written, str):
        domain, equals, path = written.partition("=")
        is_path_alone = read.get("domain_column") is not None or not equals
        written = {"path": written} if is_path_alone else {"domain": domain, "path": path}
    if not isinstance(written, dict):
        return written
    overruled = {"domain_column"} if written.get("domain") else set()
    if {"rating_column", "label_column"} & set(written):
        overruled |= {"rating_column", "label_column"}
    return {key: value for key, value in read.items() if key not in overruled} | written


def _with_a_domain(given: Any) -> Any:
    is_nameless = (
        isinstance(given, dict) and not given.get("domain") and given.get("domain_column") is None
    )
    return given | {"domain": ONLY_DOMAIN} if is_nameless else given


def _flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in _flattened(value).items()}
        else:
            flat[key] = value
    return flat
