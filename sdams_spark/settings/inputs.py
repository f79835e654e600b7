"""How to find and read review files: the `[read]` table and each `[[labeled]]` or the like."""

import codecs
import re
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from sdams_spark.settings.sections import OneOrMore, Section, flag

Format = Literal[
    "csv", "tsv", "json", "jsonl", "excel", "parquet", "blitzer", "fasttext", "text", "table"
]
DateOrder = Literal["day-first", "month-first", "year-first"]
Quoting = Literal["double", "backslash", "none"]
_Marker = Annotated[str, Field(min_length=1)]
_Speaker = Annotated[str, Field(pattern=r"[^!\s]")]

APPLIED_READ_KEYS = {"language", "liked_column", "disliked_column", "cut_at", "where", "speaker"}
"""The keys of `[read]` that Python's models follow when they read new data."""

_ENCODINGS = {"utf-8": "UTF-8", "utf-8-sig": "UTF-8", "utf-16": "utf-16-le"}
"""A byte-order mark overrules any of them."""


class ReadOptions(Section):
    """How to read a file. `None` means that the reader works it out or says that it cannot."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    format: Format | None = flag(None, "By default, from the name and first lines.")
    encoding: str = flag("UTF-8", "By default, UTF-8.", "NAME")
    language: str | None = None
    """That of all rows. Unless it is given, each row's is detected."""
    date_order: DateOrder | None = None
    quoting: Quoting | None = flag(None, "How CSV escapes quotes.")
    column_names: tuple[str, ...] = ()
    header_row: int | None = flag(None, "The header's row, from 1.", "N", ge=1, le=100)
    sheet: str | None = flag(None, "The worksheet with the reviews.", "NAME")
    records: str | None = flag(None, "The JSON key with the reviews, perhaps dotted.", "KEY")
    text_column: OneOrMore[str] = flag((), "A column with the text.", "NAME")
    liked_column: str | None = flag(None, "The column with the pros.", "NAME")
    disliked_column: str | None = flag(None, "The column with the cons.", "NAME")
    cut_at: OneOrMore[_Marker] = flag((), "Read a text only up to this.", "TEXT")
    where: str | None = flag(None, "Keep the rows or messages that meet it.", "SQL", pattern=r"\S")
    speaker: OneOrMore[_Speaker] = flag((), "Read the turns of names that start so.", "NAME")
    """For transcripts. With "!" before it, a name's turns are left out."""
    title_column: str | None = flag(None, "The column with the title.", "NAME")
    use_title: bool = flag(True, "Use the body alone.", name="--no-title")
    rating_column: str | None = flag(None, "The column with the rating.", "NAME")
    label_column: str | None = flag(None, "The column with the label.", "NAME")
    domain_column: str | None = flag(None, "Inputs are then paths alone.", "NAME")
    rating_scale: tuple[float, float] = flag((1, 5), "By default, 1 5.", "LOW HIGH")
    net_promoter: bool = flag(False, "9 and 10 are positive, 0 to 6 negative.")
    positive: tuple[str, ...] = flag((), "A label value.", "VALUE")
    negative: tuple[str, ...] = flag((), "A label value.", "VALUE")
    max_bad_share: float = flag(0.1, "Unusable rows allowed: 0.1.", "SHARE", ge=0, le=1)
    max_undecodable_share: float = Field(default=0.01, ge=0, le=1)

    @field_validator("encoding")
    @classmethod
    def _as_codec(cls, name: str) -> str:
        try:
            "a".encode(codec := codecs.lookup(name).name)
        except LookupError:
            raise ValueError(f"'{name}' is no encoding, as UTF-8 and windows-1252 are") from None
        return _ENCODINGS.get(codec, codec)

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
