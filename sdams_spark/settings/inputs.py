"""How to find and read review files: the `[read]` table and each `[[labeled]]` or the like."""

import codecs
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from sdams_spark.settings.sections import Section

Format = Literal[
    "csv", "tsv", "json", "jsonl", "excel", "parquet", "blitzer", "fasttext", "text", "table"
]
DateOrder = Literal["day-first", "month-first", "year-first"]
Quoting = Literal["double", "backslash", "none"]

APPLIED_READ_KEYS = {"language", "liked_column", "disliked_column", "cut_at", "where", "speaker"}
"""The keys of `[read]` that Python's models follow when they read new data."""

_ENCODINGS = {"utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "utf-16-le"}
"""A byte-order mark overrules any of them."""


class ReadOptions(Section):
    """How to read a file. `None` means that the reader works it out or says that it cannot."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    format: Format | None = None
    encoding: str = "UTF-8"
    language: str | None = None
    """That of all rows. Unless it is given, each row's is detected."""
    date_order: DateOrder | None = None
    quoting: Quoting | None = None
    column_names: tuple[str, ...] = ()
    """For a table that has no header."""
    header_row: int | None = Field(default=None, ge=1, le=100)
    sheet: str | None = None
    records: str | None = None
    """The dotted key under which a JSON document has its reviews."""
    text_column: tuple[str, ...] = ()
    liked_column: str | None = None
    disliked_column: str | None = None
    cut_at: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    """What follows any of these in a text is not read."""
    where: Annotated[str, Field(pattern=r"\S")] | None = None
    """A Spark SQL condition on a row, or on each element of a list inside it."""
    speaker: tuple[Annotated[str, Field(pattern=r"[^!\s]")], ...] = ()
    """How the names start whose turns are read. With "!" before it, a name's are left out."""
    title_column: str | None = None
    use_title: bool = True
    rating_column: str | None = None
    label_column: str | None = None
    domain_column: str | None = None
    rating_scale: tuple[float, float] = (1, 5)
    net_promoter: bool = False
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    max_bad_share: float = Field(default=0.1, ge=0, le=1)
    max_undecodable_share: float = Field(default=0.01, ge=0, le=1)

    @field_validator("encoding")
    @classmethod
    def _as_codec(cls, name: str) -> str:
        try:
            "a".encode(codec := codecs.lookup(name).name)
        except LookupError:
            raise ValueError(f"'{name}' is no encoding, as UTF-8 and windows-1252 are") from None
        return _ENCODINGS.get(codec, codec)

    @field_validator("text_column", "cut_at", "speaker", mode="before")
    @classmethod
    def _as_several(cls, names: Any) -> Any:
        return () if names is None else (names,) if isinstance(names, str | int) else names

    @field_validator("language")
    @classmethod
    def _as_language_code(cls, code: str | None) -> str | None:
        """Locales such as `pt-BR` and `de_DE` give their language."""
        return code and re.split("[-_]", code.strip().lower())[0]

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if self.rating_column is not None and self.label_column is not None:
            raise ValueError("give --rating-column or --label-column, not both")
        if bool(self.positive) != bool(self.negative) or set(self.positive) & set(self.negative):
            raise ValueError("give both --positive and --negative, with different values")
        if self.net_promoter and (self.positive or self.rating_scale not in ((1, 5), (0, 10))):
            raise ValueError("--net-promoter has its own scale: leave out the other")
        if self.rating_scale[0] >= self.rating_scale[1]:
            raise ValueError("--rating-scale is the lowest rating, then the highest")
        return self


class Input(ReadOptions):
    """One path with its options. It has either a `domain` or a `domain_column`."""

    path: str = Field(min_length=1)
    domain: str | None = None

    @field_validator("domain")
    @classmethod
    def _normalise(cls, name: str | None) -> str | None:
        return name and domain_name(name)

    @model_validator(mode="after")
    def _check_domain(self) -> Self:
        if not self.domain and self.domain_column is None:
            raise ValueError(
                f"'{self.path}' needs a domain: write DOMAIN=PATH or use --domain-column"
            )
        return self


def common_language(inputs: Iterable[ReadOptions]) -> str | None:
    """The language that all of them are said to be in, if there is one."""
    languages = {each.language for each in inputs}
    return languages.pop() if len(languages) == 1 else None


def domain_name(name: str) -> str:
    """The form in which domain names are stored and compared."""
    return name.strip().lower()
