"""The config file's small tables, a class for each."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

Rules = Literal["precise", "paper"]
Decision = Literal["balanced", "estimated-mix"]
Period = Literal["day", "week", "month", "quarter", "year"]
AlertPeriod = Literal["day", "week", "month"]

DEFAULT_RULES: Rules = "precise"
DEFAULT_ENCODER, NO_ENCODER = "Xenova/all-MiniLM-L6-v2", "none"
KEY_VARIABLE = "SDAMS_LLM_KEY"


def flag(default: Any, help: str, metavar: str = "", name: str = "", **bounds: Any) -> Any:
    """A key that has a flag. `cli.flags` builds that from the key's name, type and default."""
    extra: dict[str, Any] = {"metavar": metavar, "name": name}
    return Field(default, description=help, json_schema_extra=extra, **bounds)


def _as_list(given: Any) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = given if is_list else [] if given is None else [given]
    return [str(each) if isinstance(each, Path) else each for each in values]


def _as_day(given: Any) -> Any:
    """A scheduler's timestamp stands for its day."""
    try:
        return given and datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise ValueError(f"write '{given}' as a date such as 2026-01-31") from None


Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
Day = Annotated[date | None, BeforeValidator(_as_day)]


class Section(BaseModel):
    """An immutable table of the config file that refuses keys it does not know."""

    # A value may be a secret, so no error repeats it.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                (nearest,) = get_close_matches(key, cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown key '{key}'; did you mean '{nearest}'?")
        return values


class ParseSettings(Section):
    """Everything that decides which relations the parser finds in a review."""

    model: str = "en_core_web_sm"
    """An English spaCy pipeline, by name or path."""
    full: bool = False
    """Parse every sentence, not only those that are likely to hold a relation."""
    rules: Rules | None = None
    """Unless it is given, a store keeps the rules that parsed it, and a new one gets `precise`."""


class EncoderSettings(Section):
    """The sentence encoder that helps to learn themes."""

    model: str = DEFAULT_ENCODER
    """A name on the Hugging Face Hub, a folder, or "none"."""
    languages: tuple[str, ...] = ()
    """Those that it knows. By default English for the default model, and all for another."""

    def knows(self, language: str) -> bool:
        known = self.languages or ("en" if self.model == DEFAULT_ENCODER else language,)
        return self.model != NO_ENCODER and language in known


class LlmSettings(Section):
    """The language model that fills in the sheet of `sample`."""

    url: str | None = flag(None, "A chat server to code rows.", "URL", "--llm-url", exclude=True)
    """Nothing is sent without it, and it is never stored."""
    model: str | None = flag(None, "The language model's name there.", "NAME", "--llm-model")
    requests: int = Field(default=4, ge=1, le=64)
    """How many are open at once."""
    timeout: float = Field(default=60, gt=0)
    """In seconds, for one review."""
    retries: int = Field(default=3, ge=0)

    @model_validator(mode="after")
    def _names_a_model_and_its_server(self) -> Self:
        if self.url is not None and not re.fullmatch(r"https?://[^\s@?#/][^\s@?#]*", self.url):
            raise ValueError(
                "write --llm-url like http://localhost:11434/v1, with no password or query. "
                f"A key goes in ${KEY_VARIABLE}"
            )
        if self.url and not (self.model or "").strip():
            raise ValueError("--llm-url needs the model's name in --llm-model")
        return self


class Limits(Section):
    """What the driver's memory, and the work that a kill can lose, depend on."""

    chunk_reviews: int = Field(default=100_000, ge=1)
    max_domains: int = Field(default=100, ge=1)
    max_labeled: int = Field(default=20_000, ge=2)
    max_unlabeled: int = Field(default=25_000, ge=1)
    max_sampled: int = Field(default=300_000, ge=2)
    max_sampled_bytes: int = Field(default=200_000_000, ge=1, le=2_000_000_000)
    """At most what one Arrow array of strings holds."""
    whole_corpus: bool = True
    """Whether sdams-plus reads all of a domain's reviews, on Spark, and not only its sample."""
    max_terms: int = Field(default=300_000, ge=1)
    max_words: int = Field(default=20_000, ge=1)
    max_edges: int = Field(default=100_000, ge=1)


class Gates(Section):
    """What stops a run from going live."""

    max_shrink: float = Field(default=0.25, ge=0, le=1)
    max_accuracy_drop: float = Field(default=0.02, ge=0, le=1)
    max_label_loss: float = Field(default=0.25, ge=0, le=1)
    max_label_mix_change: float = Field(default=0.2, ge=0, le=1)
    min_label_agreement: float = Field(default=0.35, ge=0, le=0.5)
    min_known_words: float = Field(default=0.6, ge=0, le=1)
    min_held_out_accuracy: float = Field(default=0.55, ge=0, le=1)
    max_disagreement: float = Field(default=0.15, ge=0, le=1)


class ScoreSettings(Section):
    """How models are applied and their results written."""

    output_format: Literal["parquet", "csv", "jsonl"] = flag("parquet", "That of a folder.")
    overwrite: bool = False
    use_global_model: bool = flag(False, "For domains with no model.")
    decision: Decision = flag("balanced", "Whether the commoner class is favoured.")
    neutral: bool = flag(False, "Label factual or evenly mixed text as neutral.")
    top_terms: int = flag(0, "Add each row's N strongest terms.", "N", ge=0)
    second_opinion: str | None = flag(
        None, "A Hugging Face classifier that reads the doubtful rows.", "MODEL", min_length=1
    )
    second_opinion_share: float = Field(default=0.25, ge=0, le=1)
    second_opinion_below: float = Field(default=0.9, ge=0.5, le=1)
    second_opinion_tokens: int = Field(default=192, ge=8)
    second_opinion_int8: bool = True


class InsightsSettings(Section):
    """How reviews are grouped and dated, and what the page may use."""

    by: str | None = flag(None, "Compare the groups in this column.", "COLUMN")
    date_column: str | None = flag(None, "Follow the reviews in time.", "COLUMN")
    period: Period | None = flag(None, "By default, one that suits the dates and the volume.")
    max_groups: int = Field(default=1000, ge=1)
    """In each domain. Smaller groups are counted together."""
    max_topics: int = Field(default=500, ge=1)
    ratings: bool = flag(True, "Judge by the text alone.")
    quotes: bool = flag(True, "Put no review's text in the page.")


class AlertsSettings(Section):
    """Which period is judged, how strictly, and who is told."""

    by: str | None = flag(None, "Watch each group in this column too.", "COLUMN")
    date_column: str | None = flag(None, "The column with the dates.", "COLUMN")
    period: AlertPeriod = flag("day", "What is judged at a time.")
    as_of: Day = flag(None, "Judge this day's period, not the last.", "YYYY-MM-DD")
    since: Day = flag(None, "Replay each period from this day on.", "YYYY-MM-DD")
    false_alarms: float = Field(default=0.03, gt=0, le=1)
    """The highest chance of an alert in a domain's period in which nothing is wrong."""
    max_reviews: int = Field(default=30_000, ge=100)
    """In one period of a domain. More are sampled."""
    notify: OneOrMore[SecretStr] = flag(
        (), "An Apprise URL to tell, or @FILE of them; else $SDAMS_NOTIFY.", "URL", exclude=True
    )
    """Never stored, since the URLs hold credentials."""
    fail_on_alert: bool = flag(False, "Exit with 4 if there is one.")
