"""Cures that name only the flags that would work on this table, with its own values."""

import math
import re
from collections.abc import Iterable

from pyspark.sql import types as T

from sdams_spark.reviews.table import MALFORMED, MAX_RECORD_BYTES, NO_TEXT, TOO_LARGE, Field, Table
from sdams_spark.tables.encodings import fitting_encodings

MIN_WORDS = 2.5
"""In a value of a column of prose, on average."""
_WORD = re.compile(r"[\u3040-\u9fff]{2}|(?<![^\s>])[^\W\d_]+(?=[,.!?]*(?:[\s<]|$))")
_DELIMITED = ("csv", "tsv")


def mean_words(values: Iterable[str]) -> float:
    """In each different value that is not blank, nor a survey's question."""
    different = {value for value in values if value and not value.endswith("?")}
    return sum(len(_WORD.findall(value)) for value in different) / max(len(different), 1)


def wordy_columns(table: Table, least: float = MIN_WORDS) -> list[str]:
    """The names of those with prose that a flag can name, the wordiest first."""
    names, nameable = table.field_names, dict[str, Field]()
    for field in table.fields:  # A column's own name comes before its name in a second header.
        kind = field.kind.elementType if isinstance(field.kind, T.ArrayType) else field.kind
        if isinstance(kind, T.StringType) and field.name and names.count(field.name) == 1:
            nameable.setdefault(field.sql, field)
    fields = list(nameable.values())
    words = {}
    for field, values in zip(fields, table.first_texts(fields), strict=True):
        written = [value for value in values if value]
        is_constant = len(written) > 1 and len(set(written)) == 1
        if not is_constant and (mean := mean_words(written)) >= least:
            words[field.name] = mean * len(set(written)) / len(written)
    return sorted(words, key=lambda name: -words[name])


def text_hint(table: Table) -> str:
    """How to name the text, for a table in which no column has a usual name for it."""
    wordy, hint = wordy_columns(table), "Choose with --text-column"
    if wordy:
        hint += f" {wordy[0]!r}, which has the most words"
    if wordy[1:]:
        hint += f". Add --text-column {wordy[1]!r} to join that one too"
        hint += "; but name likes and dislikes with --liked-column and --disliked-column"
    if table.format in ("json", "jsonl"):
        for name, _, kind in table.fields:
            if isinstance(kind, T.ArrayType) and isinstance(kind.elementType, T.StructType):
                return f"{hint}. If the reviews are in {name!r}, add --records {name!r}."
    if table.format in (*_DELIMITED, "excel"):
        hint += ". If that is not the header, give --header-row, or --column-names if there is none"
    return hint + "."


def encoding_cure(table: Table) -> str:
    damaged = "the text was damaged before it was saved"
    allow = "--set read.max_undecodable_share=1"
    if not (fitting := fitting_encodings(table.contents)):
        return f"It seems that {damaged}. To go on, add {allow}."
    flags = ", or ".join(
        f"--encoding {name}, which reads {seen!r}" for name, seen in fitting.items()
    )
    return f"Give {flags}. If {damaged}, add {allow}."


def set_aside_cure(format: str, reason: str, share: float) -> str:
    if reason == MALFORMED and format in _DELIMITED:
        check = "Each row must have as many fields as the header; check --quoting and --header-row."
    else:
        check = {
            MALFORMED: "Check that it is whole, and check --format.",
            TOO_LARGE: f"A record may have up to {MAX_RECORD_BYTES:,} bytes.",
            NO_TEXT: "Check --text-column.",
        }.get(reason, "Check --domain-column.")
    if share == 1:
        return check
    enough = min(math.floor(100 * share) + 1, 100) / 100
    return f"{check} To go on without them, add --max-bad-share {enough:g}."
